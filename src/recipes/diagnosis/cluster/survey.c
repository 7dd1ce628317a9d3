#include "recipes/diagnosis/cluster/survey.h"

#include "base/aggregate.h"
#include "base/bisect.h"
#include "base/cpu.h"
#include "base/join.h"
#include "base/select.h"
#include "base/sort.h"

const struct need SURVEY_HOST = {"HOST_INFO", "hostUid:text, hostName:text?", .optional = true};
const struct need SURVEY_DEVICE = {"NPU_INFO", "id", .optional = true};
const struct need SURVEY_FREQUENCY = {"AICORE_FREQ", "timestampNs, freq", .optional = true};
static const struct need KERNEL_NAMES = {"COMPUTE_TASK_INFO", "name:text, type=opType:text?, shapes=inputShapes:text?",
                                         .optional = true};

static bool emit_rank(struct mapper *mapper, const struct activity *activity, const struct table *roles)
{
    struct arena *arena = mapper->arena;
    const struct table *host = map_read(mapper, &SURVEY_HOST), *device = host ? map_read(mapper, &SURVEY_DEVICE) : NULL;
    if (!device)
        return false;
    const struct location *location = mapper->location;
    const struct table *pipeline = table_where(arena, roles, "role", text_is, "pp");
    const struct text *uid = host->row_count      ? table_texts(host, "hostUid")[0]
                             : location->host_uid ? text_of(arena, location->host_uid)
                                                  : NULL;
    struct table *rank =
        table_new(arena, "rank", "rank, uid:text, host:text, device, stage, detail, graph, origin, retries");
    TABLE_APPEND(rank, INT(mapper->rank), TEXT(uid), TEXT(host->row_count ? table_texts(host, "hostName")[0] : NULL),
                 INT(device->row_count       ? table_ints(device, "id")[0]
                     : location->device >= 0 ? location->device
                                             : NULL_INT),
                 INT(pipeline->row_count ? table_ints(pipeline, "place")[0] : NULL_INT), INT(activity->detail),
                 INT(activity->has_graph), INT(activity_step(activity, 0).start_ns),
                 INT(table_between(arena, activity->operators, "retry", 1, 1)->row_count));
    map_emit(mapper, "rank", rank);
    return true;
}

/* The mean frequency while computing: an idle device slows its clock, and that does no harm. */
static double mean_mhz(const struct table *frequencies, struct intervals compute, struct interval step)
{
    const int64_t *times = table_ints(frequencies, "timestampNs"), *mhz = table_ints(frequencies, "freq");
    size_t count = frequencies->row_count, begun = ints_count_at_most(times, count, step.start_ns);
    double sum = 0, length = 0;
    for (size_t row = begun ? begun - 1 : 0; row < count && times[row] < step.end_ns; row++) {
        struct interval span = {MAX_OF(times[row], step.start_ns),
                                row + 1 < count ? MIN_OF(times[row + 1], step.end_ns) : step.end_ns};
        double ns = (double)intervals_length_within(compute, span);
        sum += ns * (double)mhz[row];
        length += ns;
    }
    return length > 0 ? sum / length : NULL_REAL;
}

static bool emit_steps(struct mapper *mapper, const struct activity *activity)
{
    struct arena *arena = mapper->arena;
    const struct table *frequencies = map_read(mapper, &SURVEY_FREQUENCY), *marked = activity->steps;
    if (!frequencies)
        return false;
    frequencies = table_between(arena, table_drop_nulls(arena, frequencies, "timestampNs"), "freq", 1, INT32_MAX);
    frequencies = table_sort(arena, frequencies, "timestampNs");
    struct table *steps = table_new(arena, "steps",
                                    "Rank, Step, StepNs, ComputeNs, FusedNs, ExposedCommunicationNs, "
                                    "FreeNs, FrequencyMhz:real, idle, start, rows");
    const int64_t *places = table_ints(activity->operators, "at");
    for (size_t at = 0, row = 0; at < marked->row_count; at++) {
        size_t first_row = row;
        while (row < activity->operators->row_count && places[row] == (int64_t)at)
            row++;
        struct interval step = activity_step(activity, at);
        struct intervals busy = intervals_touching(activity->busy, step);
        int64_t busy_ns = intervals_length_within(busy, step), length = table_ints(marked, "stepNs")[at];
        int64_t compute = intervals_length_within(activity->compute, step);
        int64_t fused = intervals_length_within(activity->fused, step), exposed = busy_ns - compute - fused;
        int64_t idle = step.end_ns - step.start_ns - busy_ns, free = 0;
        if (busy.count)
            free = MIN_OF(busy.items[busy.count - 1].end_ns, step.end_ns) -
                   MAX_OF(busy.items[0].start_ns, step.start_ns) - busy_ns;
        if (activity->detail == DETAIL_STEP_TOTALS) {
            compute = table_ints(marked, "computeNs")[at];
            exposed = table_ints(marked, "exposedNs")[at];
            idle = free = table_ints(marked, "freeNs")[at];
            length = MAX_OF(length, compute + exposed + free);
        } else if (activity->detail == DETAIL_ARRIVALS) {
            compute = fused = exposed = free = NULL_INT;
        }
        TABLE_APPEND(steps, INT(mapper->rank), INT(table_ints(marked, "step")[at]), INT(length), INT(compute),
                     INT(fused), INT(exposed), INT(free), REAL(mean_mhz(frequencies, activity->compute, step)),
                     INT(idle), INT(step.start_ns), INT(row - first_row));
    }
    map_emit(mapper, "steps", steps);
    return true;
}

/* Of "[0, 1]". It has the whole job's ranks, on every rank, so they are counted and not read. */
VECTORISED static int64_t list_length(const struct text *list)
{
    int64_t commas = 0;
    for (size_t i = 0; i < list->size; i++)
        commas += list->chars[i] == ',';
    return list->size > strlen("[]") ? commas + 1 : NULL_INT;
}

static void emit_slots(struct mapper *mapper, const struct activity *activity, const struct transfers *transfers,
                       const struct table *chain, struct table *roles)
{
    struct arena *arena = mapper->arena;
    int64_t *keys = table_add_ints(roles, "group");
    for (size_t row = 0; row < roles->row_count; row++)
        keys[row] = group_key(table_texts(roles, "GroupName")[row]);
    struct table *slots = table_distinct(arena, table_select(arena, activity->operators, "group, GroupName"), "group");
    const uint32_t *known = table_lookup(arena, slots, roles, "group");
    table_add_constant(slots, "rank", INT(mapper->rank));
    const struct text **role = table_add_texts(slots, "role");
    int64_t *places = table_add_ints(slots, "place"), *sizes = table_add_ints(slots, "size");
    for (size_t slot = 0; slot < slots->row_count; slot++) {
        size_t row = known[slot];
        role[slot] = row == NO_ROW ? NULL : table_texts(roles, "role")[row];
        places[slot] = transfers->place[slot] != NULL_INT || row == NO_ROW ? transfers->place[slot]
                                                                           : table_ints(roles, "place")[row];
        sizes[slot] =
            MAX_OF(transfers->size[slot], row == NO_ROW ? NULL_INT : list_length(table_texts(roles, "ranks")[row]));
    }
    const int64_t *slot_of = table_ints(chain, "slot"), *kinds = table_ints(chain, "kind");
    table_add_constant(slots, "sends", INT(0));
    int64_t *sends = table_ints(slots, "sends"), *first = table_add_ints(slots, "firstSend");
    for (size_t row = 0; row < chain->row_count; row++)
        if (chain_is_point_to_point(kinds[row]) && !sends[slot_of[row]]++)
            first[slot_of[row]] = kinds[row];
    map_emit(mapper, "slots", slots);
}

static void emit_links(struct mapper *mapper, const struct activity *activity, const struct table *transfers)
{
    struct table *rows = table_select(mapper->arena, transfers, NULL);
    const int64_t *ops = table_ints(rows, "op"), *ids = table_ints(activity->steps, "step");
    const int64_t *slot_of = table_ints(activity->operators, "slot"), *places = table_ints(activity->operators, "at");
    int64_t *slots = table_add_ints(rows, "slot"), *steps = table_add_ints(rows, "step");
    for (size_t row = 0; row < rows->row_count; row++) {
        slots[row] = slot_of[ops[row]];
        steps[row] = ids[places[ops[row]]];
    }
    struct table *links =
        table_aggregate(mapper->arena, rows, "slot, peer, step, " TRANSFER_CLASS, "bytes=sum(bytes), ns=sum(ns)");
    table_add_constant(links, "rank", INT(mapper->rank));
    map_emit(mapper, "links", links);
}

struct table *survey_named_kernels(struct mapper *mapper, const struct activity *activity)
{
    const struct table *names = map_read(mapper, &KERNEL_NAMES), *kernels = activity->kernels;
    if (!names)
        return NULL;
    const int64_t *info = table_ints(kernels, "info"), *starts = table_ints(kernels, "startNs");
    const int64_t *ends = table_ints(kernels, "endNs"), *places = table_ints(kernels, "at");
    const int64_t *ids = table_ints(activity->steps, "step");
    uint32_t *rows = ARENA_ARRAY(mapper->arena, uint32_t, kernels->row_count);
    for (size_t row = 0; row < kernels->row_count; row++)
        rows[row] = (uint64_t)info[row] < names->row_count ? (uint32_t)info[row] : NO_ROW;
    struct table *named = table_take(mapper->arena, names, rows, kernels->row_count);
    int64_t *ns = table_add_ints(named, "ns"), *steps = table_add_ints(named, "step");
    for (size_t row = 0; row < kernels->row_count; row++) {
        ns[row] = ends[row] - starts[row];
        steps[row] = ids[places[row]];
    }
    table_add_column(named, "endNs", COLUMN_INT, table_column(kernels, "endNs")->cells);
    return named;
}

static bool emit_operators(struct mapper *mapper, const struct activity *activity)
{
    const struct table *kernels = survey_named_kernels(mapper, activity);
    if (!kernels)
        return false;
    struct table *totals = table_aggregate(mapper->arena, kernels, "name", "ns=sum(ns)");
    table_add_constant(totals, "steps", INT(activity->steps->row_count));
    map_emit(mapper, "operators", totals);
    return true;
}

bool survey_chain(struct mapper *mapper, struct activity *activity, struct transfers *transfers)
{
    struct table *roles;
    if (!activity_read(mapper, activity) || !transfers_read(mapper, activity, transfers) ||
        !(roles = group_roles_read(mapper)) || !emit_rank(mapper, activity, roles) || !emit_steps(mapper, activity))
        return false;
    const struct table *chain = chain_build(mapper->arena, activity, transfers);
    map_emit(mapper, "chain", chain);
    emit_slots(mapper, activity, transfers, chain, roles);
    return true;
}

bool survey_map(struct mapper *mapper)
{
    struct activity activity;
    struct transfers transfers;
    if (!survey_chain(mapper, &activity, &transfers))
        return false;
    emit_links(mapper, &activity, transfers.rows);
    if (activity.has_graph)
        map_note(mapper, "graph mode: kernels have no launches of their own and some may be missing from the trace, so "
                         "free time is not proof of a slow host");
    bool lists_operators = settings_given(mapper->flags, "baseline") || settings_given(mapper->flags, "breakdown");
    return !lists_operators || emit_operators(mapper, &activity);
}
