#include "recipes/communication/history.h"

#include "base/aggregate.h"
#include "base/join.h"
#include "base/number.h"
#include "base/select.h"
#include "base/sort.h"

/* The peer's thresholds. */
enum { QUEUED_NS = 100000, ALIGNED_NS = 1000000 };
static const double DEVICE_BOUND_SHARE = 0.5;

const struct need HISTORY_TASKS = {"TASK", "startNs, endNs, connectionId, globalTaskId, taskType:text",
                                   .optional = true};
const struct need HISTORY_KERNELS = {"COMPUTE_TASK_INFO", "globalTaskId, name:text", .optional = true};
const struct need HISTORY_TRANSFERS = {"COMMUNICATION_TASK_INFO", "globalTaskId, name:text", .optional = true};
const struct need HISTORY_CALLS = {"CANN_API", "startNs, endNs, connectionId, name:text, type:text", .optional = true};
const struct need HISTORY_OPERATORS = {"PYTORCH_API", "startNs, endNs, connectionId, name:text", .optional = true};
const struct need HISTORY_CONNECTIONS = {"CONNECTION_IDS", "id, connectionId", .optional = true};

static bool contains_in_any_case(const struct text *text, const char *part)
{
    return text && strcasestr(text->chars, part);
}

static struct table *events_until(struct arena *arena, const struct table *table, const char *columns, int64_t until_ns)
{
    table = table_between(arena, table_select(arena, table, columns), "endNs", 0, until_ns);
    return table_drop_nulls(arena, table, "startNs, name");
}

/* Each task that a node launch started, and whether it waited longer on the device than on the host. */
static struct table *find_launches(struct arena *arena, const struct table *tasks, const struct table *calls,
                                   const struct table *connections, const struct table *operators)
{
    calls = table_where(arena, table_where(arena, calls, "name", text_is, "launch"), "type", text_is, "node");
    struct table *launches = table_select(arena, tasks, "startNs, endNs, connectionId");
    launches =
        table_join(arena, launches, table_select(arena, calls, "connectionId, callStartNs=startNs, callEndNs=endNs"),
                   "connectionId", JOIN_INNER);
    launches = table_join(arena, launches, connections, "connectionId", JOIN_INNER);
    launches = table_join(arena, launches, table_select(arena, operators, "connectionId, operatorEndNs=endNs"),
                          "id=connectionId", JOIN_INNER);
    const int64_t *start = table_ints(launches, "startNs"), *operator_end = table_ints(launches, "operatorEndNs");
    const int64_t *call_start = table_ints(launches, "callStartNs"), *call_end = table_ints(launches, "callEndNs");
    int64_t *queued = table_add_ints(launches, "queued");
    for (size_t row = 0; row < launches->row_count; row++)
        queued[row] =
            ((__int128)start[row] - call_end[row]) - ((__int128)call_start[row] - operator_end[row]) > QUEUED_NS;
    return table_select(arena, launches, "startNs, endNs, queued");
}

/* A call is named TYPE@NAME. */
static struct table *name_calls(struct arena *arena, const struct table *calls)
{
    struct table *named = table_drop_nulls(arena, calls, "type");
    struct groups groups = groups_find(arena, named, "type, name");
    const struct text **types = table_texts(named, "type"), **names = table_texts(named, "name");
    const struct text **full = table_add_texts(named, "name");
    for (size_t row = 0; row < named->row_count; row++) {
        uint32_t first = groups.first_row[groups.of_row[row]];
        full[row] = first == row ? text_printf(arena, "%s@%s", types[row]->chars, names[row]->chars) : full[first];
    }
    return table_select(arena, named, "startNs, endNs, name");
}

bool history_map(struct mapper *mapper, int64_t until_ns)
{
    enum { TASKS, KERNELS, TRANSFERS, CALLS, OPERATORS, CONNECTIONS, TABLES };
    static const struct need *const NEEDS[] = {&HISTORY_TASKS, &HISTORY_KERNELS,   &HISTORY_TRANSFERS,
                                               &HISTORY_CALLS, &HISTORY_OPERATORS, &HISTORY_CONNECTIONS};
    static const char EVENT[] = "startNs, endNs, name";
    struct arena *arena = mapper->arena;
    const struct table *in[TABLES];
    for (size_t i = 0; i < TABLES; i++)
        if (!(in[i] = map_read(mapper, NEEDS[i])))
            return false;
    const struct table *tasks = in[TASKS];
    const struct table *timed = table_select(arena, tasks, "globalTaskId, startNs, endNs");
    map_emit(mapper, "launches",
             find_launches(arena, table_between(arena, tasks, "endNs", 0, until_ns), in[CALLS], in[CONNECTIONS],
                           in[OPERATORS]));
    map_emit(mapper, "kernels",
             events_until(arena, table_join(arena, timed, in[KERNELS], "globalTaskId", JOIN_INNER), EVENT, INT64_MAX));
    map_emit(
        mapper, "transfers",
        events_until(arena, table_join(arena, timed, in[TRANSFERS], "globalTaskId", JOIN_INNER), EVENT, INT64_MAX));
    map_emit(mapper, "copies",
             events_until(arena, table_where(arena, tasks, "taskType", contains_in_any_case, "memcpy"),
                          "startNs, endNs, name=taskType", INT64_MAX));
    const struct table *operators = events_until(arena, in[OPERATORS], EVENT, until_ns);
    map_emit(mapper, "PyTorch", table_where(arena, operators, "name", text_contains, "::"));
    map_emit(mapper, "CANN", name_calls(arena, events_until(arena, in[CALLS], "startNs, endNs, name, type", until_ns)));
    return true;
}

struct inquiry {
    const struct reducer *reducer;
    struct arena *arena;
    struct arrival slow, fast;
    bool as_peer;
    int64_t clock_shift_ns; /* to add to the slow rank's times: a collective ends everywhere at once */
};

static struct table *before(const struct inquiry *inquiry, const char *name, struct arrival arrival)
{
    const struct table *events = reduce_of_rank(inquiry->reducer, inquiry->arena, name, arrival.rank);
    return table_between(inquiry->arena, events, "endNs", 0, arrival.start_ns);
}

/* The events of one level that ended before the rank arrived, latest first. */
static struct table *past_of(const struct inquiry *inquiry, const char *level, struct arrival arrival)
{
    struct arena *arena = inquiry->arena;
    if (strcmp(level, "Device") != 0)
        return table_sort(arena, before(inquiry, level, arrival), "-startNs");
    if (inquiry->as_peer)
        arrival.start_ns = INT64_MAX;
    const struct table *parts[] = {
        before(inquiry, "kernels", arrival),
        table_aggregate(arena, before(inquiry, "transfers", arrival), "name", "startNs=min(startNs), endNs=max(endNs)"),
        before(inquiry, "copies", arrival)};
    return table_sort(arena, table_concat(arena, parts, COUNT_OF(parts)), "-startNs");
}

struct greatest {
    const struct text *name;
    int64_t ns;
};

/* Events come latest first, so of equals the earliest is named, which is the one that encloses the others. */
static void consider(struct greatest *greatest, const struct text *name, __int128 ns)
{
    if (!greatest->name || ns >= greatest->ns)
        *greatest = (struct greatest){name, (int64_t)ns};
}

static const char *microseconds(struct arena *arena, int64_t ns)
{
    char *text = ARENA_ARRAY(arena, char, NUMBER_SIZE);
    number_format_real(text, round_like_python((double)ns * 0.001, 3));
    return text;
}

/* Walks both pasts backwards, pairing events by name, until the ranks were level. NULL if they never were. */
static const char *compare_level(const struct inquiry *inquiry, const char *level)
{
    struct arena *arena = inquiry->arena;
    const struct table *slow = past_of(inquiry, level, inquiry->slow), *fast = past_of(inquiry, level, inquiry->fast);
    const struct text **names = table_texts(slow, "name"), **fast_names = table_texts(fast, "name");
    const int64_t *starts = table_ints(slow, "startNs"), *ends = table_ints(slow, "endNs");
    const int64_t *fast_starts = table_ints(fast, "startNs"), *fast_ends = table_ints(fast, "endNs");
    /* Knowing each name's last place spares searching for those that do not come again. */
    struct table *places = table_select(arena, fast, "name");
    int64_t *place = table_add_ints(places, "place");
    for (size_t row = 0; row < fast->row_count; row++)
        place[row] = (int64_t)row;
    places = table_aggregate(arena, places, "name", "place=last(place)");
    const int64_t *last_place = table_ints(table_join(arena, slow, places, "name", JOIN_LEFT), "place");

    struct greatest longer = {0}, later = {0};
    for (size_t row = 0, partner = 0; row < slow->row_count; row++) {
        if (last_place[row] < (int64_t)partner)
            continue;
        while (!text_equal(fast_names[partner], names[row]))
            partner++;
        __int128 lateness = (__int128)starts[row] - fast_starts[partner] + inquiry->clock_shift_ns;
        consider(&longer, names[row],
                 ((__int128)ends[row] - starts[row]) - ((__int128)fast_ends[partner] - fast_starts[partner]));
        consider(&later, names[row], lateness);
        partner++;
        if (lateness < ALIGNED_NS)
            return arena_printf(
                arena, "%s: max duration-diff op %s, diff %s us, max start-time-diff op %s, diff %s us.", level,
                longer.name->chars, microseconds(arena, longer.ns), later.name->chars, microseconds(arena, later.ns));
    }
    return NULL;
}

static const char *explain(const struct inquiry *inquiry)
{
    static const char UNALIGNED[] = " Tasks are not aligned between slow and fast NPU from the beginning";
    struct arena *arena = inquiry->arena;
    const struct table *launches = reduce_of_rank(inquiry->reducer, arena, "launches", inquiry->slow.rank);
    if (launches) {
        launches =
            table_between(arena, launches, "startNs", inquiry->fast.start_ns - inquiry->clock_shift_ns + 1, INT64_MAX);
        launches = table_between(arena, launches, "endNs", 0, inquiry->slow.end_ns - 1);
    }
    if (!launches || !launches->row_count || !rank_set_has(inquiry->reducer->ranks, inquiry->fast.rank))
        return "[Failed] Insufficient data for analyzing slow NPU bottleneck";
    if (table_reals(table_aggregate(arena, launches, NULL, "share=mean(queued)"), "share")[0] > DEVICE_BOUND_SHARE) {
        const char *device = compare_level(inquiry, "Device");
        return arena_printf(arena, "[Device-bound]%s", device ? device : UNALIGNED);
    }
    const char *framework = compare_level(inquiry, "PyTorch");
    if (!framework)
        return arena_printf(arena, "[Host-bound]%s", UNALIGNED);
    const char *cann = compare_level(inquiry, "CANN");
    return arena_printf(arena, "[Host-bound] %s%s%s", framework, cann ? " | " : "", cann ? cann : "");
}

const char *history_explain(struct reducer *reducer, struct arrival slow, struct arrival fast, bool as_peer)
{
    struct inquiry inquiry = {reducer, arena_temporary(reducer->arena), slow, fast, as_peer, fast.end_ns - slow.end_ns};
    const char *reason = arena_strdup(reducer->arena, explain(&inquiry));
    arena_destroy(inquiry.arena);
    return reason;
}
