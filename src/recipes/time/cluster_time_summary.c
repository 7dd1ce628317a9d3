/* cluster_time_summary: each rank's steps, divided into computing, communication, copies and idle time. */
#include <time.h>

#include "base/aggregate.h"
#include "base/join.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/standout.h"
#include "recipes/time/copies.h"
#include "recipes/time/waiting.h"

/* The figures of StepTraceTime, in microseconds, by the names that they have in the result. */
static const struct need TRACE = {
    "StepTraceTime",
    "step, computation=computing:real, communicationNotOverlapComputation=communication_not_overlapped:real, "
    "communicationOverlapComputation=overlapped:real, communication:real, free:real"};
static const struct need OPERATORS = {"COMMUNICATION_OP", MEETING_COLUMNS ", connectionId?", .optional = true};

static const struct result_spec SUMMARY = {
    "ClusterTimeSummary",
    "cluster_time_summary.csv",
    "Each step of each rank, in microseconds. Waiting and transmission are sums over operators, which may overlap.",
    {CHART_LINE, "Rank", "Computation(us)", "Step"},
    .csv_columns = "Rank=rank, Step=step, Step Time(us)=stepTime, Computation(us)=computation, "
                   "Communication Not Overlap Computation(us)=communicationNotOverlapComputation, "
                   "Communication Overlap Computation(us)=communicationOverlapComputation, "
                   "Communication(us)=communication, Free(us)=free, "
                   "Communication Wait Stage Time(us)=communicationWaitStageTime, "
                   "Communication Transmit Stage Time(us)=communicationTransmitStageTime, Memory(us)=memory, "
                   "Memory Not Overlap Computation Communication(us)=memoryNotOverlapComputationCommunication"};
static const struct result_spec BREAKDOWN = {
    "ClusterTimeBreakdown",
    "time_breakdown.csv",
    "The time in communication, in parts that add up to it. Each send is matched with its receive.",
    {CHART_LINE, "Rank", "CollectiveWaitNs", "Step"}};

/* A capture whose steps are unmarked, or unnamed in StepTraceTime, is one step. Names it in `trace`, and returns the
 * steps to sort events into. `*marked` keeps a step's own times only if it was the capture's one step. */
static struct table *settle_steps(struct arena *arena, struct table *trace, struct table **marked)
{
    const int64_t *given = table_ints(trace, "step");
    int64_t *ids = table_add_ints(trace, "step");
    for (size_t row = 0; row < trace->row_count; row++)
        ids[row] = given[row] == NULL_INT ? EVERY_STEP : given[row];
    if (trace->row_count > 1 || (ids[0] != EVERY_STEP && (*marked)->row_count))
        return *marked;
    if ((*marked)->row_count == 1)
        ids[0] = table_ints(*marked, "step")[0];
    else
        *marked = table_slice(arena, *marked, 0, 0);
    struct table *whole = table_new(arena, "steps", "step, startNs, endNs");
    TABLE_APPEND(whole, INT(ids[0]), INT(0), INT(INT64_MAX));
    return whole;
}

static bool map(struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    struct table *trace = map_read(mapper, &TRACE), *marked, *operators;
    if (!(marked = timed_steps(mapper)) || !(operators = timed_read(mapper, &OPERATORS)) ||
        !timed_add_launches(mapper, operators))
        return false;
    const struct table *steps = settle_steps(arena, trace, &marked);
    timed_add_steps(operators, "launchNs", steps);
    const struct table *copies = copies_by_step(mapper, operators, steps);
    if (!copies || !waiting_map(mapper, operators))
        return false;
    if (!operators->row_count || !steps->row_count)
        map_note(mapper, "communication is not divided into waiting and transmission, for lack of %s",
                 operators->row_count ? "STEP_TIME" : "COMMUNICATION_OP");

    const struct table *ids[] = {table_select(arena, trace, "step"), marked};
    struct table *rows = table_distinct(arena, table_concat(arena, ids, 2), "step");
    int64_t chosen = mapper->job->step_id;
    if (chosen != EVERY_STEP && !(rows = table_between(arena, rows, "step", chosen, chosen))->row_count &&
        !map_step(mapper, &mapper->step))
        return false;
    rows = table_join(arena, table_join(arena, rows, marked, "step", JOIN_LEFT), trace, "step", JOIN_LEFT);
    rows = table_sort(arena, table_join(arena, rows, copies, "step", JOIN_LEFT), "step");
    table_add_constant(rows, "rank", INT(mapper->rank));
    map_emit(mapper, "steps", rows);
    return true;
}

/* The column with 0 for null, which is how the peer fills what a step lacks. */
static double *add_filled(struct table *table, const char *name, const char *source, double divisor)
{
    const double *values =
        table_select(table->arena, table, arena_printf(table->arena, "%s:real", source))->columns[0].reals;
    double *filled = table_add_reals(table, name);
    for (size_t row = 0; row < table->row_count; row++)
        filled[row] = isfinite(values[row]) ? values[row] / divisor : 0;
    return filled;
}

static bool is_whole(const double *values, size_t count)
{
    size_t row = 0;
    while (row < count && fabs(values[row]) < 0x1p53 && values[row] == floor(values[row]))
        row++;
    return row == count;
}

static struct table *summarize(struct arena *arena, const struct table *rows, bool is_alone)
{
    static const char *const AS_READ[] = {"computation", "communicationNotOverlapComputation",
                                          "communicationOverlapComputation", "communication"};
    struct table *table = table_select(arena, rows, NULL);
    struct buffer columns = {.arena = arena};
    buffer_puts(&columns, "rank, step, stepTime, ");
    /* The source's columns are NUMERIC, so pandas takes one without fractions for integers. */
    for (size_t i = 0; i < COUNT_OF(AS_READ); i++) {
        add_filled(table, AS_READ[i], AS_READ[i], 1);
        buffer_printf(&columns, "%s%s, ", AS_READ[i],
                      is_whole(table_reals(rows, AS_READ[i]), rows->row_count) ? ":int" : "");
    }
    add_filled(table, "memory", "copyNs", 1000);
    add_filled(table, "communicationWaitStageTime", "peerWaitNs", 1000);
    add_filled(table, "communicationTransmitStageTime", "peerTransmitNs", 1000);
    if (is_alone) {
        table_add_constant(table, "communicationWaitStageTime", INT(0));
        table_add_constant(table, "communicationTransmitStageTime", INT(0));
    }
    const double *copying = add_filled(table, "memoryNotOverlapComputationCommunication", "peerExposedNs", 1000);
    const double *computing = table_reals(table, AS_READ[0]), *exposed = table_reals(table, AS_READ[1]);
    const int64_t *starts = table_ints(table, "startNs"), *ends = table_ints(table, "endNs");
    double *idle = add_filled(table, "free", "free", 1), *step = table_add_reals(table, "stepTime");
    for (size_t row = 0; row < table->row_count; row++) {
        step[row] = starts[row] == NULL_INT ? computing[row] + exposed[row] + idle[row]
                                            : (double)(ends[row] - starts[row]) / 1000;
        idle[row] -= copying[row];
    }
    buffer_puts(&columns, "free, communicationWaitStageTime, communicationTransmitStageTime, memory, "
                          "memoryNotOverlapComputationCommunication");
    return table_select(arena, table, buffer_string(&columns));
}

/* A step without operators has only the profiler's own figure for its communication, and none of that is matched. */
static struct table *break_down(struct arena *arena, const struct table *rows)
{
    struct table *table = table_select(arena, rows, "Rank=rank, Step=step");
    struct table *traced = table_select(arena, rows, "communication");
    double *ns = add_filled(traced, "ns", "communication", 1e-3);
    for (size_t row = 0; row < rows->row_count; row++)
        ns[row] = round(ns[row]);
    const int64_t *traced_ns = table_select(arena, traced, "ns:int")->columns[0].ints;
    static const struct {
        const char *name;
        bool falls_back;
    } PARTS[] = {{"CommunicationNs", true}, {"CollectiveWaitNs"}, {"SendReceiveWaitNs"}, {"TransmitNs"},
                 {"UnmatchedNs", true},     {"ExposedCopyNs"}};
    for (size_t i = 0; i < COUNT_OF(PARTS); i++) {
        const int64_t *known = table_ints(rows, PARTS[i].name);
        int64_t *cells = table_add_ints(table, PARTS[i].name);
        for (size_t row = 0; row < rows->row_count; row++)
            cells[row] = known[row] != NULL_INT ? known[row] : PARTS[i].falls_back ? traced_ns[row] : 0;
    }
    return table;
}

static void say_parts(struct reducer *reducer, const struct table *summary, const struct table *breakdown)
{
    static const struct {
        const char *label, *column;
    } PARTS[] = {
        {"Step", "stepTime"},
        {"Computing", "computation"},
        {"Communication, not overlapped", "communicationNotOverlapComputation"},
        {"Copies, not overlapped", "ExposedCopyNs"},
        {"Idle", "free"},
        {"All communication", "CommunicationNs"},
        {"  waiting in collectives", "CollectiveWaitNs"},
        {"  waiting in sends and receives", "SendReceiveWaitNs"},
        {"  transmitting", "TransmitNs"},
        {"  with no profiled partner", "UnmatchedNs"},
    };
    struct arena *arena = reducer->arena;
    struct table *shown =
        table_new(arena, "parts", "Part:text, MeanNs:real, Share(%):real, MinNs:real, min, MaxNs:real, max");
    double step_ns = 0;
    for (size_t i = 0; i < COUNT_OF(PARTS); i++) {
        struct table *part = table_select(arena, table_find(summary, PARTS[i].column) ? summary : breakdown, NULL);
        add_filled(part, "ns", PARTS[i].column, table_find(summary, PARTS[i].column) ? 1e-3 : 1);
        table_add_column(part, "rank", COLUMN_INT, table_column(summary, "rank")->cells);
        const struct table *ranks = table_sort(arena, table_aggregate(arena, part, "rank", "ns=mean(ns)"), "ns");
        const double *ns = table_reals(ranks, "ns");
        size_t last = ranks->row_count - 1;
        double mean_ns = table_reals(table_aggregate(arena, part, NULL, "ns=mean(ns)"), "ns")[0];
        step_ns = i ? step_ns : mean_ns;
        if (ns[last] > 0)
            TABLE_APPEND(shown, TEXT(text_of(arena, PARTS[i].label)), REAL(mean_ns),
                         REAL(step_ns > 0 ? mean_ns / step_ns * 100 : NULL_REAL), REAL(ns[0]),
                         INT(table_ints(ranks, "rank")[0]), REAL(ns[last]), INT(table_ints(ranks, "rank")[last]));
    }
    reduce_say(reducer, table_select(arena, shown, "Part, MeanNs, Share(%), MinNs, On=min, MaxNs, On=max"),
               "The mean step, and the ranks with the least and the most of each part:");
    struct table *computing = table_select(arena, summary, "rank, computation");
    add_filled(computing, "ns", "computation", 1e-3);
    say_standouts(reducer, computing, "rank", "ns", "time computing");
}

/* The peer writes CSV only for --export_type text, and under such a name. */
static const struct result_spec *with_time_in_name(struct arena *arena)
{
    struct result_spec *spec = arena_copy(arena, &SUMMARY, 1, sizeof SUMMARY);
    char name[64];
    struct tm now;
    strftime(name, sizeof name, "cluster_time_summary_%Y%m%d%H%M%S.csv", gmtime_r(&(time_t){time(NULL)}, &now));
    spec->csv = arena_strdup(arena, name);
    return spec;
}

static bool reduce(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    const struct table *waits = waiting_reduce(reducer);
    const struct table *rows = table_join(arena, reduce_gather(reducer, "steps"), waits, "rank, step", JOIN_LEFT);
    if (!rows->row_count)
        return reduce_lacks(reducer, "StepTraceTime does not have the chosen step");
    const struct table *summary = summarize(arena, rows, table_distinct(arena, waits, "rank")->row_count < 2);
    const struct table *breakdown = break_down(arena, rows);
    reduce_result(reducer, reducer->job->exports == EXPORT_CSV ? with_time_in_name(arena) : &SUMMARY, summary);
    reduce_result(reducer, &BREAKDOWN, breakdown);
    say_parts(reducer, summary, breakdown);
    return true;
}

const struct recipe cluster_time_summary_recipe = {
    .name = "cluster_time_summary",
    .question = "Where does each rank's step go: computing, communication, waiting, copies or idleness?",
    .version = 1,
    .folder = "ClusterTimeSummary",
    .results = {&SUMMARY, &BREAKDOWN},
    .rounds = {{{&TRACE, &STEP_TIMES, &OPERATORS, &LAUNCH_TIMES, &COPY_TASKS, &COPY_KERNELS, &GROUP_ROLES,
                 &MEETING_TASKS},
                map,
                reduce}},
};
