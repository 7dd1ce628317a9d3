/* communication_matrix_sum: the traffic and bandwidth of each link between two ranks. */
#include "base/aggregate.h"
#include "base/join.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/communication/analyzer.h"
#include "recipes/communication/declared_groups.h"
#include "recipes/communication/matrix_json.h"
#include "recipes/communication/matrix_links.h"
#include "recipes/communication/matrix_samples.h"

#define PEER_COLUMNS                                                                                        \
    "step, hccl_op_name, group_name, src_rank:real, dst_rank:real, transport_type, op_name, transit_size, " \
    "transit_time, bandwidth"
#define MEMBER_COLUMNS "group_name, member, rank"

static const struct need LINKS = {"CommAnalyzerMatrix",
                                  ANALYZER_KEYS ", src_rank, dst_rank, transport_type:text, op_name:text?, "
                                                "transit_size:real, transit_time:real, bandwidth:real"};

static const struct result_spec MATRIX = {
    "ClusterCommunicationMatrix", "cluster_communication_matrix.csv",
    "For each type of operator and each link, a total and some samples (MB, ms, GB/s). Total Op Info adds up the "
    "types.",
    .csv_columns = "step, hccl_op_name, group_name, src_rank:int, dst_rank:int, transport_type, op_name, transit_size, "
                   "transit_time, bandwidth"};
static const struct result_spec LINK_TOTALS = {
    "CommunicationLinks", "communication_links.csv",
    "Each link of each group in each step, with its fastest and slowest transfer. A rank is empty where only its "
    "number within the group is known."};

static bool map(struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    const struct location *location = mapper->location;
    const struct table *links = analyzer_read(mapper, &LINKS);
    if (!links)
        return false;
    links = table_drop_nulls(arena, links, "src_rank, dst_rank");
    if (location->layout == LAYOUT_MSPROF || (location->layout == LAYOUT_MINDSPORE && !is_text_only(location)))
        links = matrix_samples(arena, links, is_text_only(location));
    map_emit_keyed(mapper, "links",
                   table_select(arena, links,
                                "step, type, hccl_op_name, group_name, src_member=src_rank, dst_member=dst_rank, "
                                "transport_type, op_name, transit_size, transit_time"),
                   "group_name");

    /* A copy within the rank shows which member of the group it is. */
    struct table *seen = table_select(arena, links, "type, group_name");
    const int64_t *sources = table_ints(links, "src_rank"), *targets = table_ints(links, "dst_rank");
    int64_t *member = table_add_ints(seen, "member");
    for (size_t row = 0; row < links->row_count; row++)
        member[row] = sources[row] == targets[row] ? sources[row] : NULL_INT;
    seen = table_distinct(arena, seen, "type, group_name, member");
    table_add_constant(seen, "rank_id", INT(mapper->rank));
    map_emit(mapper, "seen", seen);
    return map_declared_groups(mapper);
}

/* The peer knows only the members that were seen. */
static const struct table *seen_members(struct reducer *reducer, const struct table *seen)
{
    struct arena *arena = reducer->arena;
    const struct table *claims =
        table_drop_nulls(arena, table_select(arena, seen, MEMBER_COLUMNS "=rank_id"), "member");
    const struct table *members = table_distinct(arena, claims, "group_name, member");
    size_t clashes = groups_find(arena, claims, MEMBER_COLUMNS).count - members->row_count;
    if (clashes)
        reduce_note(reducer, "in %zu case%s, two ranks have the same number within a group; the first was kept",
                    clashes, clashes == 1 ? "" : "s");
    return members;
}

static size_t count_links(struct arena *arena, const struct table *totals)
{
    return groups_find(arena, totals, "group_name, src_member, dst_member").count;
}

static void add_bandwidth(struct table *links, double where_no_time)
{
    const double *sizes = table_reals(links, "transit_size"), *times = table_reals(links, "transit_time");
    double *rates = table_add_reals(links, "bandwidth");
    for (size_t row = 0; row < links->row_count; row++)
        rates[row] = times[row] != 0 ? sizes[row] / times[row] : where_no_time;
}

static struct table *merge(struct arena *arena, const struct table *links, const void *rules)
{
    return links_merge(arena, links, rules);
}

static struct table *total(struct arena *arena, const struct table *links, const void *rules)
{
    struct table *totals = links_total(arena, links_merge(arena, links, rules));
    add_bandwidth(totals, NULL_REAL);
    return totals;
}

static struct table *peer_rows(struct arena *arena, const struct table *links, const void *rules)
{
    struct table *merged = table_drop_nulls(arena, links_merge(arena, links, rules), "src_rank, dst_rank");
    struct table *totals = links_total(arena, merged);
    add_bandwidth(merged, 0);
    add_bandwidth(totals, NULL_REAL);
    const struct table *parts[] = {table_select(arena, merged, PEER_COLUMNS),
                                   table_select(arena, totals, PEER_COLUMNS)};
    return table_concat(arena, parts, 2);
}

/* Small transfers are slow by nature, so a link is held only against those of its transport with like traffic. */
static void say_slowest(struct reducer *reducer, const struct table *totals)
{
    const double slow_share = 0.8;
    struct arena *arena = reducer->arena;
    struct table *links = table_aggregate(arena, totals, "transport_type, src_rank, dst_rank",
                                          "transit_size=sum(transit_size), transit_time=sum(transit_time)");
    add_bandwidth(links, NULL_REAL);
    const double *sizes = table_reals(links, "transit_size");
    int64_t *scale = table_add_ints(links, "scale");
    for (size_t row = 0; row < links->row_count; row++)
        if (sizes[row] >= 1 && isfinite(sizes[row]) && !text_is(table_texts(links, "transport_type")[row], "LOCAL"))
            scale[row] = (int64_t)log10(sizes[row]);
    links = table_drop_nulls(arena, links, "scale, bandwidth");
    const struct table *kinds = table_aggregate(arena, links, "transport_type",
                                                "Links=size(bandwidth), low=min(bandwidth), "
                                                "median=median(bandwidth), high=max(bandwidth)");
    if (!kinds->row_count) {
        reduce_say(reducer, NULL, "No link between two known ranks carried as much as 1 MB.");
        return;
    }
    reduce_say(reducer,
               table_select(arena, kinds, "Transport=transport_type, Links, Least=low, Median=median, Most=high"),
               "The GB/s of the links that carried 1 MB or more:");
    links = table_join(arena, links, table_aggregate(arena, links, "transport_type, scale", "usual=median(bandwidth)"),
                       "transport_type, scale", JOIN_INNER);
    const double *rates = table_reals(links, "bandwidth"), *usual = table_reals(links, "usual");
    double *shares = table_add_reals(links, "share");
    for (size_t row = 0; row < links->row_count; row++)
        if (rates[row] < slow_share * usual[row])
            shares[row] = rates[row] / usual[row];
    links = table_drop_nulls(arena, links, "share");
    if (links->row_count)
        reduce_say(reducer,
                   table_select(arena, table_top(arena, links, "share, src_rank, dst_rank", 5),
                                "From=src_rank, To=dst_rank, Transport=transport_type, GB/s=bandwidth, Usual=usual"),
                   "%zu link%s under %.0f%% of the usual bandwidth:", links->row_count,
                   links->row_count == 1 ? " is" : "s are", slow_share * 100);
}

static bool reduce(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    const struct table *seen = reduce_gather(reducer, "seen");
    if (!seen->row_count)
        return reduce_lacks(reducer, "no transfer between ranks was recorded in the chosen steps");
    struct link_rules *rules = ARENA_NEW(arena, struct link_rules);
    *rules = (struct link_rules){seen_members(reducer, seen), all_text_only(reducer)};
    const struct table *claims[] = {rules->members, table_drop_nulls(arena, reduce_declared_groups(reducer), "member")};
    struct link_rules our_rules = {table_concat(arena, claims, 2), rules->is_text};
    const struct table *totals = reduce_partitions(reducer, "links", total, &our_rules);
    const struct table *known = table_drop_nulls(arena, totals, "src_rank, dst_rank");
    const struct table *kept =
        table_join(arena, table_join(arena, totals, rules->members, "group_name, src_member=member", JOIN_SEMI),
                   rules->members, "group_name, dst_member=member", JOIN_SEMI);
    if (kept->row_count)
        reduce_pass_partitions(reducer, &MATRIX, "links", peer_rows, rules);
    reduce_result(reducer, &LINK_TOTALS,
                  table_select(arena, totals,
                               "step, group_name, src_member, dst_member, src_rank, dst_rank, transport_type, "
                               "transit_size, transit_time, bandwidth, fastest_op, fastest_bandwidth, slowest_op, "
                               "slowest_bandwidth"));
    if (rules->is_text)
        reduce_matrix_json(reducer, reduce_partitions(reducer, "links", merge, rules),
                           table_distinct(arena, seen, "type, group_name, rank_id"));
    if (kept->row_count < totals->row_count)
        reduce_note(reducer,
                    "%zu of %zu links end at a rank that was not profiled or cannot be told; they are in "
                    "CommunicationLinks, but not in the matrix",
                    count_links(arena, totals) - count_links(arena, kept), count_links(arena, totals));
    say_slowest(reducer, known);
    return true;
}

const struct recipe communication_matrix_sum_recipe = {
    .name = "communication_matrix_sum",
    .question = "How much does each link between two ranks carry, and how fast?",
    .version = 1,
    .folder = "CommMatrixSum",
    .results = {&MATRIX, &LINK_TOTALS},
    .rounds = {{{&LINKS, &METADATA}, map, reduce}},
};
