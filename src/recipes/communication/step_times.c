#include "recipes/communication/step_times.h"

#include <inttypes.h>

#include "base/group.h"
#include "base/join.h"
#include "base/select.h"
#include "recipes/communication/analyzer.h"
#include "recipes/spans.h"

#define AS_FIELD(name, heading) ", " #name ":real?"

static const struct need RECORDED = {"StepTraceTime", "step:text?" STEP_TIMES(AS_FIELD), .optional = true};
/* These are read only where that table is lacking, so no round lists them. */
static const struct need STEPS = {"STEP_TIME", "id, startNs, endNs", .optional = true};
static const struct need TASKS = {"TASK", "globalTaskId, startNs, endNs", .optional = true};
static const struct need KERNELS = {"COMPUTE_TASK_INFO", "globalTaskId", .optional = true};
static const struct need OPERATORS = {"COMMUNICATION_OP", "opName:text, startNs, endNs", .optional = true};
static const struct need STEP_NAMES = {"CommAnalyzerTime", "step:text", .optional = true};

struct activity {
    struct intervals computing, communicating, busy;
    const struct table *receives;
};

static double us_within(struct intervals set, struct interval window)
{
    return (double)intervals_length_within(set, window) / 1e3;
}

static void add_step(struct table *times, const struct text *name, const struct activity *activity,
                     struct interval window)
{
    /* The time before the first task and after the last is not counted as free. */
    struct intervals busy = intervals_intersect(times->arena, activity->busy, (struct intervals){&window, 1});
    if (!busy.count)
        return;
    struct interval span = {busy.items[0].start_ns, busy.items[busy.count - 1].end_ns};
    double all = us_within((struct intervals){&span, 1}, span), used = us_within(busy, span), bubble_ns = 0;
    double computing = us_within(activity->computing, span), communicating = us_within(activity->communicating, span);
    const int64_t *starts = table_ints(activity->receives, "startNs"), *ends = table_ints(activity->receives, "endNs");
    for (size_t row = 0; row < activity->receives->row_count; row++)
        if (starts[row] < ends[row])
            bubble_ns += (double)intervals_length_within(
                (struct intervals){&(struct interval){starts[row], ends[row]}, 1}, span);
    double bubble = bubble_ns / 1e3, exposed = used - computing;
    double values[] = {computing,    exposed, communicating - exposed, communicating, all - used,
                       all - bubble, bubble,  exposed - bubble};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = rint(values[i] * 1e3) / 1e3 + 0.0; /* whole nanoseconds, and no minus zero */
    TABLE_APPEND(times, TEXT(name), REAL(values[0]), REAL(values[1]), REAL(values[2]), REAL(values[3]), REAL(values[4]),
                 REAL(values[5]), REAL(values[6]), REAL(values[7]), REAL(0));
}

static bool read_activity(struct mapper *mapper, struct activity *activity)
{
    struct arena *arena = mapper->arena;
    const struct table *tasks = map_read(mapper, &TASKS), *kernels = tasks ? map_read(mapper, &KERNELS) : NULL,
                       *operators = kernels ? map_read(mapper, &OPERATORS) : NULL;
    if (!operators)
        return false;
    activity->computing = spans_covered(arena, table_join(arena, tasks, kernels, "globalTaskId", JOIN_SEMI));
    activity->communicating = spans_covered(arena, operators);
    activity->busy = intervals_union(arena, activity->computing, activity->communicating);
    activity->receives = table_drop_nulls(
        arena, table_where(arena, operators, "opName", text_starts_with, "hcom_receive"), "startNs, endNs");
    return true;
}

/* Only PyTorch's communication tables know steps, so elsewhere the capture is one step, as it is for the peer. */
static struct table *from_tasks(struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    struct table *times = table_new(arena, RECORDED.table, RECORDED.columns);
    struct activity activity;
    struct interval window;
    const struct table *steps =
        read_activity(mapper, &activity) && map_step(mapper, &window) ? map_read(mapper, &STEPS) : NULL;
    if (!steps)
        return NULL;
    steps = table_drop_nulls(arena, steps, "id, startNs, endNs");
    if (mapper->job->step_id != EVERY_STEP)
        add_step(times, text_printf(arena, "%" PRId64, mapper->job->step_id), &activity, window);
    else if (mapper->location->layout != LAYOUT_PYTORCH || !steps->row_count)
        add_step(times, NULL, &activity, window);
    else
        for (size_t row = 0; row < steps->row_count; row++)
            if (table_ints(steps, "startNs")[row] < table_ints(steps, "endNs")[row])
                add_step(times, text_printf(arena, "%" PRId64, table_ints(steps, "id")[row]), &activity,
                         (struct interval){table_ints(steps, "startNs")[row], table_ints(steps, "endNs")[row]});
    if (times->row_count)
        return times;
    map_lacks(mapper, "it has no step times, and no device tasks to work them out from. They are recorded with %s",
              table_recorded_by("TASK"));
    return NULL;
}

/* The counterpart of what analyzer_read does for communication with no step. */
static bool borrow_step_name(struct mapper *mapper, struct table *times)
{
    if (mapper->location->layout == LAYOUT_MSPROF)
        return true;
    const struct table *names = map_read(mapper, &STEP_NAMES);
    if (!names)
        return false;
    const struct text *name = groups_find(mapper->arena, names, "step").count == 1 ? names->columns[0].texts[0] : NULL;
    if (text_starts_with(name, STEP_PREFIX) && !text_is(name, STEP_PREFIX))
        table_add_constant(times, "step", TEXT(text_of(mapper->arena, name->chars + strlen(STEP_PREFIX))));
    return true;
}

static bool is_one_unnamed_step(const struct table *times)
{
    return times->row_count == 1 && !*text_chars(table_texts(times, "step")[0]);
}

struct table *step_times_read(struct mapper *mapper)
{
    struct table *times = map_read(mapper, &RECORDED);
    if (times && !times->row_count)
        times = from_tasks(mapper);
    if (!times || (is_one_unnamed_step(times) && !borrow_step_name(mapper, times)))
        return NULL;
    if (mapper->job->step_id == EVERY_STEP)
        return times;
    return is_one_unnamed_step(times) ? from_tasks(mapper) : rows_of_named_step(mapper, times, "");
}
