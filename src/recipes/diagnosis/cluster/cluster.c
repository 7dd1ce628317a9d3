#include "recipes/diagnosis/cluster/cluster.h"

#include "base/select.h"
#include "base/sort.h"
#include "recipes/diagnosis/cluster/host_map.h"
#include "recipes/diagnosis/cluster/median.h"

size_t cluster_member_of(const struct cluster *cluster, int64_t rank)
{
    return rank_set_index(cluster->survey.ranks, rank);
}

struct step *cluster_step(const struct cluster *cluster, const struct member *member, int64_t id)
{
    for (size_t row = member->first_step; row < member->first_step + member->step_count; row++)
        if (cluster->steps[row].id == id)
            return &cluster->steps[row];
    return NULL;
}

size_t cluster_peer(const struct cluster *cluster, size_t slot, int64_t place)
{
    const struct group *group = &cluster->groups[cluster->slots[slot].group];
    if ((uint64_t)place < group->slot_count && cluster->slots[group->slots[place]].place == place)
        return cluster->slots[group->slots[place]].member;
    for (size_t i = 0; i < group->slot_count; i++)
        if (cluster->slots[group->slots[i]].place == place)
            return cluster->slots[group->slots[i]].member;
    return cluster->member_count;
}

/* Real profiles call every host "ubuntu" or "localhost", so a name that several share gets the uid too. */
static void add_members(struct cluster *cluster, const struct table *ranks, const struct table *host_map)
{
    struct arena *arena = cluster->arena;
    struct table *hosts = table_select(arena, ranks, "uid, host");
    const struct text **uids = table_texts(hosts, "uid"), **names = table_texts(hosts, "host");
    const struct table *distinct = table_distinct(arena, hosts, "uid");
    struct groups by_uid = groups_find(arena, hosts, "uid"), by_name = groups_find(arena, distinct, "host");
    const struct text **shown = table_add_texts(hosts, "shown");
    cluster->member_count = ranks->row_count;
    cluster->members = ARENA_ARRAY(arena, struct member, ranks->row_count);
    for (size_t i = 0; i < ranks->row_count; i++) {
        int64_t rank = table_ints(ranks, "rank")[i];
        bool is_shared = by_name.sizes[by_name.of_row[by_uid.of_row[i]]] > 1;
        shown[i] = host_map ? host_map_find(host_map, uids[i], rank) : NULL;
        if (!shown[i])
            shown[i] = !names[i]    ? uids[i]
                       : !is_shared ? names[i]
                                    : text_printf(arena, "%s (%s)", names[i]->chars, text_chars(uids[i]));
        cluster->members[i] = (struct member){.rank = rank,
                                              .device = table_ints(ranks, "device")[i],
                                              .origin_ns = table_ints(ranks, "origin")[i],
                                              .retries = table_ints(ranks, "retries")[i],
                                              .uid = uids[i],
                                              .host = shown[i] ? shown[i]->chars : NULL,
                                              .detail = (enum detail)table_ints(ranks, "detail")[i],
                                              .has_graph = table_ints(ranks, "graph")[i],
                                              .clock_offset_ns = NULL_REAL};
    }
    struct groups by_host = groups_find(arena, hosts, "shown");
    for (size_t i = 0; i < ranks->row_count; i++)
        cluster->members[i].host_index = by_host.of_row[i];
    cluster->host_count = by_host.count;
}

static void add_groups(struct cluster *cluster, const struct table *slots)
{
    struct arena *arena = cluster->arena;
    struct groups groups = groups_find(arena, slots, "group");
    struct group_rows rows = groups_list_rows(arena, &groups);
    const int64_t *ranks = table_ints(slots, "rank"), *places = table_ints(slots, "place");
    const int64_t *sizes = table_ints(slots, "size"), *sends = table_ints(slots, "sends");
    const struct text **names = table_texts(slots, "GroupName"), **roles = table_texts(slots, "role");
    cluster->slots = ARENA_ARRAY(arena, struct slot, cluster->slot_count = slots->row_count);
    cluster->groups = ARENA_ARRAY(arena, struct group, cluster->group_count = groups.count);
    for (size_t i = 0; i < groups.count; i++)
        cluster->groups[i] =
            (struct group){names[groups.first_row[i]], NULL, NULL_INT, rows.rows + rows.starts[i], groups.sizes[i]};
    for (size_t row = 0; row < slots->row_count; row++) {
        struct slot *slot = &cluster->slots[row];
        *slot = (struct slot){cluster_member_of(cluster, ranks[row]), groups.of_row[row], places[row]};
        struct member *member = &cluster->members[slot->member];
        member->first_slot = member->slot_count++ ? member->first_slot : row;
        struct group *group = &cluster->groups[slot->group];
        group->role = group->role ? group->role : roles[row];
        group->size = MAX_OF(group->size, sizes[row]);
        group->has_sends |= sends[row] > 0;
    }
    bool may_lack = cluster->absent.count || !cluster->survey.capture->world_size;
    for (struct group *group = cluster->groups; group < cluster->groups + groups.count; group++) {
        group->lacks_members = group->size == NULL_INT ? may_lack : group->size > (int64_t)group->slot_count;
        cluster->world_size = MAX_OF(cluster->world_size, MIN_OF(group->size, MOST_RANKS_LISTED));
    }
}

static int64_t root_of(int64_t *parents, int64_t member)
{
    while (parents[member] != member)
        member = parents[member] = parents[parents[member]];
    return member;
}

/* Ranks that send to each other are different stages of a pipeline. A group with no two such ranks lies in one stage.
 */
static void join_stages(const struct cluster *cluster, const int64_t *pipeline_of, int64_t *parents)
{
    size_t *seen_in = ARENA_ZEROS(cluster->arena, size_t, cluster->group_count);
    for (size_t i = 0; i < cluster->member_count; i++)
        parents[i] = (int64_t)i;
    for (size_t g = 0; g < cluster->group_count; g++) {
        const struct group *group = &cluster->groups[g];
        bool spans_stages = false;
        for (size_t i = 0; i < group->slot_count; i++) {
            int64_t pipeline = pipeline_of[cluster->slots[group->slots[i]].member];
            spans_stages |= pipeline != NULL_INT && seen_in[pipeline] == g + 1;
            if (pipeline != NULL_INT)
                seen_in[pipeline] = g + 1;
        }
        for (size_t i = 1; i < group->slot_count && !spans_stages; i++)
            parents[root_of(parents, (int64_t)cluster->slots[group->slots[i]].member)] =
                root_of(parents, (int64_t)cluster->slots[group->slots[0]].member);
    }
    for (size_t i = 0; i < cluster->member_count; i++)
        parents[i] = pipeline_of[i] == NULL_INT ? parents[i] : root_of(parents, (int64_t)i);
}

/* The framework's word if every rank has it. Otherwise the groups tell; where sends use a group of all ranks, and so
 * tell nothing, the number of sends and which comes first do. */
static void add_stages(struct cluster *cluster, const struct table *ranks, const struct table *slots)
{
    struct arena *arena = cluster->arena;
    struct table *keys = table_select(arena, ranks, "stage");
    if (table_drop_nulls(arena, keys, "stage")->row_count < keys->row_count) {
        keys = table_with_rows(arena, "keys", ranks->row_count);
        int64_t *pipelines = ARENA_ARRAY(arena, int64_t, keys->row_count), *stages = table_add_ints(keys, "stage");
        int64_t *patterns = table_add_ints(keys, "pattern");
        for (size_t i = 0; i < keys->row_count; i++)
            pipelines[i] = NULL_INT;
        for (size_t row = 0; row < slots->row_count; row++) {
            const struct slot *slot = &cluster->slots[row];
            int64_t sends = table_ints(slots, "sends")[row];
            if (sends && cluster->groups[slot->group].slot_count == cluster->member_count)
                patterns[slot->member] = 8 * sends + table_ints(slots, "firstSend")[row];
            else if (sends)
                pipelines[slot->member] = (int64_t)slot->group;
        }
        join_stages(cluster, pipelines, stages);
        for (size_t i = 0; i < keys->row_count; i++)
            stages[i] = pipelines[i] == NULL_INT ? NULL_INT : stages[i];
    }
    struct groups stages = groups_find(arena, keys, keys->column_count == 1 ? "stage" : "stage, pattern");
    for (size_t i = 0; i < cluster->member_count; i++)
        cluster->members[i].stage = stages.of_row[i];
    cluster->stage_count = stages.count;
}

static void add_usual(struct cluster *cluster, const uint32_t *rows, size_t count, double *scratch)
{
    double *compute = scratch, *idle = scratch + count, *own = scratch + 2 * count, *mhz = scratch + 3 * count;
    for (size_t i = 0; i < count; i++) {
        const struct step *step = &cluster->steps[rows[i]];
        own[i] = (compute[i] = step->compute_ns) + (idle[i] = step->idle_ns);
        mhz[i] = step->mhz;
    }
    double usual[] = {lower_median(compute, count), lower_median(idle, count), lower_median(own, count),
                      upper_median(mhz, count)};
    for (size_t i = 0; i < count; i++) {
        struct step *step = &cluster->steps[rows[i]];
        step->peer_count = count;
        step->usual_compute_ns = usual[0];
        step->usual_idle_ns = usual[1];
        step->usual_own_ns = usual[2];
        step->usual_mhz = usual[3];
    }
}

static void add_steps(struct cluster *cluster, struct table *table)
{
    struct arena *arena = cluster->arena;
    const int64_t *ranks = table_ints(table, "Rank"), *ids = table_ints(table, "Step"),
                  *rows = table_ints(table, "rows");
    const int64_t *lengths = table_ints(table, "StepNs"), *compute = table_ints(table, "ComputeNs");
    const int64_t *idle = table_ints(table, "idle"), *starts = table_ints(table, "start");
    const double *mhz = table_reals(table, "FrequencyMhz");
    int64_t *stages = table_add_ints(table, "stage");
    cluster->step_table = table;
    cluster->steps = ARENA_ARRAY(arena, struct step, cluster->step_count = table->row_count);
    for (size_t row = 0; row < table->row_count; row++) {
        size_t index = cluster_member_of(cluster, ranks[row]);
        struct member *member = &cluster->members[index];
        bool is_split = member->detail != DETAIL_ARRIVALS;
        member->first_step = member->step_count++ ? member->first_step : row;
        stages[row] = (int64_t)(2 * member->stage + is_split); /* the two kinds of figure cannot be compared */
        cluster->steps[row] = (struct step){index,
                                            (size_t)rows[row],
                                            ids[row],
                                            starts[row],
                                            (double)lengths[row],
                                            (double)(is_split ? compute[row] : idle[row]),
                                            is_split ? (double)idle[row] : 0,
                                            mhz[row],
                                            .speed = 1};
        cluster->step_ns += (double)lengths[row] / (double)table->row_count;
    }
    cluster->step_ids = rank_set_of(arena, ids, table->row_count);
    cluster->peers = groups_find(arena, table, "stage, Step");
    cluster->peer_rows = groups_list_rows(arena, &cluster->peers);
    double *scratch = ARENA_ARRAY(arena, double, 4 * cluster->member_count);
    for (size_t i = 0; i < cluster->peers.count; i++)
        add_usual(cluster, cluster->peer_rows.rows + cluster->peer_rows.starts[i], cluster->peers.sizes[i], scratch);
}

struct cluster *cluster_gather(const struct reducer *reducer, const struct table *host_map)
{
    struct cluster *cluster = ARENA_NEW(reducer->arena, struct cluster);
    cluster->arena = reducer->arena;
    cluster->survey = *reducer;
    const struct capture *capture = reducer->capture;
    struct rank_set absent = {0};
    for (size_t i = 0; i < capture->absent.count; i++)
        ARENA_PUSH(reducer->arena, absent.items, absent.count, capture->absent.items[i]);
    for (size_t i = 0; i < capture->rank_count; i++)
        if (!rank_set_has(reducer->ranks, capture->ranks[i].rank))
            ARENA_PUSH(reducer->arena, absent.items, absent.count, capture->ranks[i].rank);
    cluster->absent = rank_set_of(reducer->arena, absent.items, absent.count);
    cluster->world_size = MAX_OF(capture->world_size, (int64_t)capture->rank_count);
    const struct table *ranks = reduce_gather(&cluster->survey, "rank"),
                       *slots = reduce_gather(&cluster->survey, "slots");
    add_members(cluster, ranks, host_map);
    add_groups(cluster, slots);
    add_stages(cluster, ranks, slots);
    add_steps(cluster, reduce_gather(&cluster->survey, "steps"));
    return cluster;
}
