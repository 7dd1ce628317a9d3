/* free_analysis: each rank's longest stretches with neither computing nor communication, and what they waited for. */
#include "base/aggregate.h"
#include "base/join.h"
#include "base/number.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/spans.h"
#include "recipes/time/gap_reasons.h"
#include "recipes/timed_events.h"

enum { SHOWN = 5 };

static const struct flag FLAGS[] = {
    {"top_num", FLAG_INT, "N", "10", "How many of each rank's longest idle stretches to explain", .least = 1},
    {0},
};

static const struct need TASKS = {"TASK", "startNs, endNs, connectionId, globalTaskId, taskType:text"};
static const struct need KERNELS = {"COMPUTE_TASK_INFO", "globalTaskId", .optional = true};
static const struct need OPERATORS = {"COMMUNICATION_OP", "startNs, endNs, connectionId", .optional = true};
static const struct need AI_CPU_TASKS = {"COMMUNICATION_SCHEDULE_TASK_INFO", "globalTaskId", .optional = true};

static const struct result_spec REASONS = {
    "FreeAnalysis",
    "free_analysis.csv",
    "Each rank's longest idle stretches, with msprof-analyze's reasons.",
    {CHART_BAR, "Rank ID", "Duration(us)"},
    .csv_columns = "Rank ID=rankId, Start Time(us)=startTime(us), End Time(us)=endTime(us), Duration(us)=duration(us), "
                   "Pytorch Idle Time(us)=pytorchIdleTime(us), Cann Idle Time(us)=cannIdleTime(us), Reason=reason"};
static const struct result_spec CAUSES = {
    "FreeCauses",
    "free_causes.csv",
    "The same stretches, each divided by where the work that ended it was at the time.",
    {CHART_BAR, "Rank", "DurationNs", "Cause"}};

/* Kernels mostly come in order, and the operators are few, so it pays to sort the two apart and merge them. */
static int64_t *sorted_times(struct arena *arena, const struct table *busy, const char *column, size_t operator_count)
{
    size_t count = busy->row_count;
    int64_t *merged = ARENA_ARRAY(arena, int64_t, count);
    struct arena_mark mark = arena_mark(arena);
    int64_t *times = arena_copy(arena, table_ints(busy, column), count, sizeof *times);
    bool in_order = true;
    for (size_t i = operator_count + 1; i < count; i++)
        in_order &= times[i - 1] <= times[i];
    sort_ints(arena, times, operator_count);
    if (!in_order)
        sort_ints(arena, times + operator_count, count - operator_count);
    for (size_t to = 0, a = 0, b = operator_count; to < count; to++)
        merged[to] = b == count || (a < operator_count && times[a] <= times[b]) ? times[a++] : times[b++];
    arena_rewind(arena, mark);
    return merged;
}

/* The longest gaps between the `busy` events, of which the operators come first, in the order of time. */
static struct table *longest_gaps(struct mapper *mapper, const struct table *busy, size_t operator_count)
{
    struct arena *arena = mapper->arena;
    size_t count = busy->row_count, strays = 0;
    /* Where the nth end comes before the next start, nothing runs, so the two can be sorted apart. */
    int64_t *starts = sorted_times(arena, busy, "startNs", operator_count);
    int64_t *ends = sorted_times(arena, busy, "endNs", operator_count);
    struct table *gaps = table_with_rows(arena, "gaps", count ? count - 1 : 0);
    table_add_column(gaps, "startNs", COLUMN_INT, (union cell *)ends);
    table_add_column(gaps, "endNs", COLUMN_INT, (union cell *)starts + (count > 0));
    int64_t *durations = table_add_ints(gaps, "DurationNs");
    for (size_t row = 0; row < gaps->row_count; row++) {
        int64_t end_ns = starts[row + 1], ns = end_ns - ends[row];
        strays += ns > DAY_NS;
        durations[row] = ns <= DAY_NS && end_ns > mapper->step.start_ns && end_ns <= mapper->step.end_ns ? ns : 0;
    }
    if (strays)
        map_note(mapper, "a gap of over a day is taken for a stray timestamp, and left out");
    gaps = table_top(arena, gaps, "-DurationNs", (size_t)settings_int(mapper->flags, "top_num"));
    return table_sort(arena, table_between(arena, gaps, "DurationNs", 1, INT64_MAX), "startNs");
}

enum part { FRAMEWORK, QUEUE, LAUNCH, DEVICE, AI_CPU, PARTS };
static const struct {
    const char *column, *cause;
} PART_NAMES[PARTS] = {{"FrameworkNs", "framework"},
                       {"QueueNs", "queue"},
                       {"LaunchNs", "launch"},
                       {"DeviceNs", "device"},
                       {"AiCpuNs", "ai_cpu"}};

/* Follows the event that ended each gap on its way down. Time in which the AI CPU worked on a collective is set apart,
 * since that is communication and not idleness. */
static void add_causes(struct arena *arena, struct table *gaps, const struct table *busy, struct intervals ai_cpu,
                       const struct dispatch *dispatch)
{
    const uint32_t *next = table_lookup(arena, gaps, busy, "endNs=startNs");
    struct table *launches =
        table_take(arena, table_select(arena, busy, "startNs, connectionId"), next, gaps->row_count);
    launches = table_distinct(arena, dispatch_join(arena, dispatch, launches), "startNs");
    const int64_t *starts = table_ints(gaps, "startNs"), *ends = table_ints(gaps, "endNs");
    const int64_t *operator_ends = table_ints(launches, "operatorEndNs");
    const int64_t *call_starts = table_ints(launches, "callStartNs"), *call_ends = table_ints(launches, "callEndNs");
    const struct text **causes = table_add_texts(gaps, "Cause");
    int64_t *parts[PARTS];
    for (enum part part = 0; part < PARTS; part++)
        parts[part] = table_add_ints(gaps, PART_NAMES[part].column);
    for (size_t row = 0; row < gaps->row_count; row++) {
        parts[AI_CPU][row] = intervals_length_within(ai_cpu, (struct interval){starts[row], ends[row]});
        if (call_starts[row] == NULL_INT || call_ends[row] == NULL_INT) {
            causes[row] = text_of(arena, 2 * parts[AI_CPU][row] > ends[row] - starts[row] ? "ai_cpu" : "unknown");
            continue;
        }
        bool has_operator = operator_ends[row] != NULL_INT;
        int64_t left_at[] = {has_operator ? MIN_OF(operator_ends[row], call_starts[row]) : call_starts[row],
                             call_starts[row], call_ends[row], ends[row]};
        struct interval span = {.end_ns = starts[row]};
        enum part longest = AI_CPU;
        for (enum part part = 0; part < AI_CPU; part++) {
            span = (struct interval){span.end_ns, MIN_OF(MAX_OF(left_at[part], span.end_ns), ends[row])};
            parts[part][row] = span.end_ns - span.start_ns - intervals_length_within(ai_cpu, span);
            longest = parts[part][row] > parts[longest][row] ? part : longest;
        }
        causes[row] = text_of(arena, longest == FRAMEWORK && !has_operator ? "host" : PART_NAMES[longest].cause);
    }
}

static void add_microseconds(struct arena *arena, struct table *gaps)
{
    const int64_t *starts = table_ints(gaps, "startNs"), *ends = table_ints(gaps, "endNs");
    const struct text **from = table_add_texts(gaps, "startTime(us)"), **to = table_add_texts(gaps, "endTime(us)");
    double *durations = table_add_reals(gaps, "duration(us)");
    char text[NUMBER_SIZE];
    for (size_t row = 0; row < gaps->row_count; row++) {
        from[row] = text_new(arena, text, number_format_scaled(text, starts[row], 3));
        to[row] = text_new(arena, text, number_format_scaled(text, ends[row], 3));
        durations[row] = (double)(ends[row] - starts[row]) / 1000;
    }
}

static bool map(struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    const struct table *tasks = timed_read(mapper, &TASKS), *kernels, *operators, *ai_cpu;
    struct dispatch dispatch;
    if (!map_step(mapper, &mapper->step) || !(kernels = map_read(mapper, &KERNELS)) ||
        !(operators = timed_read(mapper, &OPERATORS)) || !(ai_cpu = map_read(mapper, &AI_CPU_TASKS)))
        return false;
    const struct table *parts[] = {
        operators, table_join(arena, table_select(arena, tasks, "startNs, endNs, connectionId, globalTaskId"), kernels,
                              "globalTaskId", JOIN_SEMI)};
    const struct table *busy = table_concat(arena, parts, COUNT_OF(parts));
    if (!busy->row_count)
        return map_lacks(mapper, "it has no kernels or communication operators. COMPUTE_TASK_INFO is recorded with %s",
                         table_recorded_by("COMPUTE_TASK_INFO"));
    if (!dispatch_read(mapper, &dispatch))
        return false;
    struct table *gaps = longest_gaps(mapper, busy, operators->row_count);
    ai_cpu = ai_cpu->row_count ? table_join(arena, tasks, ai_cpu, "globalTaskId", JOIN_SEMI)
                               : table_slice(arena, tasks, 0, 0);
    add_causes(arena, gaps, busy, spans_covered(arena, ai_cpu), &dispatch);
    gap_reasons_add(arena, gaps, tasks, &dispatch);
    add_microseconds(arena, gaps);
    table_add_constant(gaps, "Rank", INT(mapper->rank));
    map_emit(mapper, "gaps", table_sort(arena, gaps, "-DurationNs"));
    return true;
}

static void say_longest(struct reducer *reducer, const struct table *gaps)
{
    struct arena *arena = reducer->arena;
    reduce_say(reducer,
               table_select(arena, table_top(arena, gaps, "-DurationNs", SHOWN),
                            "Rank, IdleNs=DurationNs, Waiting for=Cause, From(us)=startTime(us)"),
               "The longest idle stretches:");
    const struct table *causes = table_aggregate(arena, gaps, "Cause", "Count=size(Cause), TotalNs=sum(DurationNs)");
    reduce_say(reducer, table_sort(arena, causes, "-TotalNs"), "All %zu that were examined:", gaps->row_count);
    if (table_where(arena, causes, "Cause", text_is, "unknown")->row_count)
        reduce_say(reducer, NULL,
                   "Where the cause is unknown, the next kernel has no launch of its own. In graph mode that is usual, "
                   "and kernels may be missing from the profile, so the device need not have been idle.");
}

static bool reduce(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    const struct table *gaps = reduce_gather(reducer, "gaps");
    if (!gaps->row_count) {
        reduce_say(reducer, NULL, "No device was idle between its kernels and communication operators.");
        return true;
    }
    /* pandas holds nulls alone as text. */
    const char *type = table_drop_nulls(arena, gaps, "cannIdleTime(us)")->row_count ? "real" : "text";
    reduce_result(reducer, &REASONS,
                  table_select(arena, gaps,
                               arena_printf(arena,
                                            "rankId=Rank, startTime(us), endTime(us), duration(us), "
                                            "pytorchIdleTime(us):%s, cannIdleTime(us):%s, reason",
                                            type, type)));
    reduce_result(
        reducer, &CAUSES,
        table_select(arena, gaps,
                     "Rank, startTime(us), DurationNs, Cause, FrameworkNs, QueueNs, LaunchNs, DeviceNs, AiCpuNs"));
    say_longest(reducer, gaps);
    return true;
}

const struct recipe free_analysis_recipe = {
    .name = "free_analysis",
    .question = "When was each device idle for longest, and what was it waiting for?",
    .version = 1,
    .folder = "FreeAnalysis",
    .flags = FLAGS,
    .results = {&REASONS, &CAUSES},
    .rounds = {{{&TASKS, &KERNELS, &OPERATORS, &AI_CPU_TASKS, &DISPATCH_CALLS, &DISPATCH_LINKS, &DISPATCH_OPERATORS},
                map,
                reduce}},
};
