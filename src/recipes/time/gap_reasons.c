#include "recipes/time/gap_reasons.h"

#include "base/aggregate.h"
#include "base/bisect.h"
#include "base/join.h"
#include "base/number.h"
#include "base/select.h"
#include "base/sort.h"

/* Unless the next launch waited this much longer than the one before, the peer blames the framework. */
enum { LONGER_WAIT_NS = 50000 };

struct neighbours {
    uint32_t *before, *after; /* for each gap, the task that ended last before it and the first to start after it */
    struct table *inside;     /* the tasks that lie within a gap, with its number as `gap` */
};

static struct neighbours find_neighbours(struct arena *arena, const struct table *gaps, const struct table *tasks)
{
    size_t count = gaps->row_count, inside_count = 0, passed = 0;
    const int64_t *gap_starts = table_ints(gaps, "startNs"), *gap_ends = table_ints(gaps, "endNs");
    const int64_t *starts = table_ints(tasks, "startNs"), *ends = table_ints(tasks, "endNs");
    /* Stretch i lies before gap i. Each keeps its own latest and earliest task, and passes them on if need be. */
    uint32_t *latest = memset(ARENA_ARRAY(arena, uint32_t, count + 1), 0xff, (count + 1) * sizeof *latest);
    uint32_t *earliest = arena_copy(arena, latest, count + 1, sizeof *latest);
    uint32_t *inside = ARENA_ARRAY(arena, uint32_t, tasks->row_count);
    for (uint32_t row = 0; row < tasks->row_count; row++) {
        if ((passed && starts[row] < gap_ends[passed - 1]) || (passed < count && starts[row] >= gap_ends[passed]))
            passed = ints_count_at_most(gap_ends, count, starts[row]);
        size_t begun = passed;
        while (begun < count && gap_starts[begun] < ends[row])
            begun++;
        uint32_t last = latest[begun], first = earliest[passed];
        if (last == NO_ROW || ends[row] > ends[last] || (ends[row] == ends[last] && starts[row] >= starts[last]))
            latest[begun] = row;
        if (first == NO_ROW || starts[row] < starts[first])
            earliest[passed] = row;
        if (passed < count && starts[row] > gap_starts[passed] && ends[row] < gap_ends[passed])
            inside[inside_count++] = row;
    }
    for (size_t i = 1; i <= count; i++) {
        latest[i] = latest[i] == NO_ROW ? latest[i - 1] : latest[i];
        earliest[count - i] = earliest[count - i] == NO_ROW ? earliest[count - i + 1] : earliest[count - i];
    }
    struct neighbours found = {latest, earliest + 1, table_take(arena, tasks, inside, inside_count)};
    int64_t *numbers = table_add_ints(found.inside, "gap");
    for (size_t i = 0; i < inside_count; i++)
        numbers[i] = (int64_t)ints_count_at_most(gap_ends, count, starts[inside[i]]);
    return found;
}

static const char *microseconds(struct arena *arena, int64_t ns)
{
    char *text = ARENA_ARRAY(arena, char, NUMBER_SIZE);
    number_format_real(text, (double)ns / 1000);
    return text;
}

static const struct text *describe_tasks(struct arena *arena, const struct table *tasks, struct interval gap)
{
    const struct table *types =
        table_aggregate(arena, table_drop_nulls(arena, tasks, "taskType"), "taskType", "count=size(taskType)");
    types = table_sort(arena, types, "-count, taskType");
    struct buffer list = {.arena = arena};
    for (size_t row = 0; row < types->row_count; row++)
        buffer_printf(&list, "%s%lld %s tasks", row ? ", " : "", (long long)table_ints(types, "count")[row],
                      table_texts(types, "taskType")[row]->chars);
    tasks = table_sort(arena, tasks, "startNs");
    const int64_t *starts = table_ints(tasks, "startNs"), *ends = table_ints(tasks, "endNs");
    int64_t longest_ns = 0;
    for (size_t row = 0; row < tasks->row_count; row++) {
        longest_ns = MAX_OF(longest_ns, starts[row] - gap.start_ns);
        gap.start_ns = MAX_OF(gap.start_ns, ends[row]);
    }
    return text_printf(arena, "Device task running: %s, max remaining free %s us", buffer_string(&list),
                       microseconds(arena, MAX_OF(longest_ns, gap.end_ns - gap.start_ns)));
}

/* PYTORCH_API's times are text, which pandas reads by adding up 17 digits in a double and scaling the sum. */
static int64_t parsed_like_pandas(int64_t ns)
{
    char digits[NUMBER_SIZE];
    size_t size = number_format_int(digits, ns);
    double value = 0, scale = 1;
    for (size_t i = 0; i < size; i++) {
        if (i < 17)
            value = value * 10 + (digits[i] - '0');
        else
            scale *= 10;
    }
    return (int64_t)(value * scale);
}

struct launch {
    bool has_operator;
    int64_t operator_end_ns, start_ns, end_ns;
};

/* The peer has 0 for an unknown time. pandas turns a column with a null into doubles, which hold a timestamp to 256 ns.
 */
static int64_t call_time(int64_t ns, struct dispatch_holes holes)
{
    return ns == NULL_INT ? 0 : holes.in_calls ? (int64_t)(double)ns : ns;
}

static struct launch launch_at(const struct table *launches, size_t row, struct dispatch_holes holes)
{
    int64_t operator_end = table_ints(launches, "operatorEndNs")[row];
    if (operator_end == NULL_INT)
        return (struct launch){0};
    return (struct launch){true, holes.in_operators ? parsed_like_pandas(operator_end) : operator_end,
                           call_time(table_ints(launches, "callStartNs")[row], holes),
                           call_time(table_ints(launches, "callEndNs")[row], holes)};
}

/* A row for each task: of several operators, the last or the first. */
static struct table *launches_of(struct arena *arena, const struct table *tasks, const struct dispatch *dispatch,
                                 const char *choice)
{
    struct table *chosen = table_select(arena, tasks, NULL);
    int64_t *numbers = table_add_ints(chosen, "gap");
    for (size_t i = 0; i < chosen->row_count; i++)
        numbers[i] = (int64_t)i;
    return table_aggregate(
        arena, dispatch_join(arena, dispatch, chosen), "gap",
        arena_printf(arena,
                     "callStartNs=first(callStartNs), callEndNs=first(callEndNs), operatorEndNs=%s(operatorEndNs)",
                     choice));
}

static const struct text *blame_host(struct arena *arena, struct launch before, struct launch after)
{
    if ((__int128)(after.start_ns - after.operator_end_ns) - (before.start_ns - before.operator_end_ns) <
        LONGER_WAIT_NS)
        return text_printf(arena, "Idle Pytorch layer: no task dispatched in %s us",
                           microseconds(arena, after.operator_end_ns - before.operator_end_ns));
    int64_t launch_ns = MAX_OF(before.end_ns - before.start_ns, after.end_ns - after.start_ns);
    int64_t between_ns = after.start_ns - before.end_ns;
    return text_printf(arena, "Abnormal CANN layer: long %s %s us",
                       between_ns >= launch_ns ? "time between two node@launch" : "node@launch",
                       microseconds(arena, MAX_OF(between_ns, launch_ns)));
}

void gap_reasons_add(struct arena *arena, struct table *gaps, const struct table *tasks,
                     const struct dispatch *dispatch)
{
    size_t count = gaps->row_count, busy_count;
    double *framework_us = table_add_reals(gaps, "pytorchIdleTime(us)"),
           *cann_us = table_add_reals(gaps, "cannIdleTime(us)");
    const struct text **reasons = table_add_texts(gaps, "reason");
    struct neighbours near = find_neighbours(arena, gaps, tasks);
    const struct table *ids = table_select(arena, tasks, "connectionId");
    const struct table *wanted[] = {table_take(arena, ids, near.before, count),
                                    table_take(arena, ids, near.after, count), near.inside};
    struct dispatch few = dispatch_narrow(arena, dispatch, table_concat(arena, wanted, COUNT_OF(wanted)));
    struct table **busy = table_split(arena, dispatch_join(arena, &few, near.inside), "gap", &busy_count);
    for (size_t i = 0; i < busy_count; i++) {
        int64_t gap = table_ints(busy[i], "gap")[0];
        reasons[gap] = describe_tasks(
            arena, busy[i], (struct interval){table_ints(gaps, "startNs")[gap], table_ints(gaps, "endNs")[gap]});
    }
    struct dispatch_holes holes = dispatch_find_holes(arena, dispatch, tasks);
    const struct table *befores = launches_of(arena, wanted[0], &few, "last");
    const struct table *afters = launches_of(arena, wanted[1], &few, "first");
    for (size_t gap = 0; gap < count; gap++) {
        struct launch before = launch_at(befores, gap, holes), after = launch_at(afters, gap, holes);
        if (reasons[gap])
            continue;
        if (near.before[gap] == NO_ROW || near.after[gap] == NO_ROW) {
            reasons[gap] = text_of(arena, "Skip free analysis due to no prev or next task.");
        } else if (!before.has_operator || !after.has_operator) {
            reasons[gap] = text_of(arena, "Skip free analysis due to no pytorch dispatch time.");
        } else {
            framework_us[gap] = (double)(after.operator_end_ns - before.operator_end_ns) / 1000;
            cann_us[gap] = (double)(after.end_ns - before.end_ns) / 1000;
            reasons[gap] = blame_host(arena, before, after);
        }
    }
}
