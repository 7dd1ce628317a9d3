#include "recipes/diagnosis/cluster/activity.h"

#include <stdlib.h>

#include "base/bisect.h"
#include "base/group.h"
#include "base/join.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/diagnosis/cluster/summaries.h"
#include "recipes/diagnosis/op_class.h"
#include "recipes/group_id.h"
#include "recipes/spans.h"
#include "recipes/timed_events.h"

const struct need ACTIVITY_TASKS = {"TASK", "startNs, endNs, globalTaskId, modelId?", .optional = true};
const struct need ACTIVITY_KERNELS = {"COMPUTE_TASK_INFO", "globalTaskId, name:text, type=opType:text?",
                                      .optional = true};
const struct need ACTIVITY_OPERATORS = {
    "COMMUNICATION_OP", "name=opName:text, GroupName=groupName:text?, startNs, endNs, opId?, count?, retry?",
    .optional = true};

int64_t group_key(const struct text *name)
{
    const char *chars = text_chars(name);
    return (int64_t)(*chars && !chars[strspn(chars, "0123456789")] ? strtoull(chars, NULL, 10) : group_hash(name));
}

const char *operator_field(const struct text *name, size_t index)
{
    const char *chars = text_chars(name);
    for (size_t at = name ? name->size : 0; at > 0; at--)
        if (chars[at - 1] == '_' && !index--)
            return chars + at;
    return "";
}

/* A time in the middle of the capture, which a few stray ones do not move. */
static int64_t middle_time(struct arena *arena, const struct table *events)
{
    enum { SAMPLES = 31 };
    int64_t samples[SAMPLES];
    const int64_t *starts = table_ints(events, "startNs");
    size_t count = MIN_OF(events->row_count, (size_t)SAMPLES);
    for (size_t i = 0; i < count; i++)
        samples[i] = starts[i * events->row_count / count];
    sort_ints(arena, samples, count);
    return count ? MIN_OF(MAX_OF(samples[count / 2], 0), INT64_MAX / 4) : 0;
}

static struct table *without_strays(struct mapper *mapper, const struct table *events, int64_t middle_ns)
{
    const int64_t *starts = table_ints(events, "startNs"), *ends = table_ints(events, "endNs");
    int64_t earliest = MAX_OF(middle_ns - DAY_NS / 2, 0), latest = middle_ns + DAY_NS / 2;
    bool *keep = ARENA_ARRAY(mapper->arena, bool, events->row_count);
    size_t stray = 0;
    for (size_t row = 0; row < events->row_count; row++)
        stray += !(keep[row] = (starts[row] >= earliest) & (ends[row] >= starts[row]) & (ends[row] <= latest));
    if (!stray)
        return table_select(mapper->arena, events, NULL);
    map_note(mapper, "left out %zu row%s of %s with a missing or stray time", stray, stray == 1 ? "" : "s",
             events->name);
    return table_filter(mapper->arena, events, keep);
}

static struct table *in_order(struct arena *arena, struct table *events)
{
    const int64_t *starts = table_ints(events, "startNs");
    for (size_t row = 1; row < events->row_count; row++)
        if (starts[row] < starts[row - 1])
            return table_sort(arena, events, "startNs");
    return events;
}

static struct table *read_kernels(struct mapper *mapper, struct activity *activity)
{
    struct arena *arena = mapper->arena;
    struct table *tasks = map_read(mapper, &ACTIVITY_TASKS), *info = tasks ? map_read(mapper, &ACTIVITY_KERNELS) : NULL;
    if (!info)
        return NULL;
    const uint32_t *found = table_lookup(arena, tasks, info, "globalTaskId");
    const enum op_class *classes = op_classify_rows(arena, info, "name", "type", NULL);
    const int64_t *models = table_ints(tasks, "modelId");
    uint32_t *rows = ARENA_ARRAY(arena, uint32_t, tasks->row_count);
    size_t count = 0;
    for (uint32_t row = 0; row < tasks->row_count; row++) {
        rows[count] = row;
        count += found[row] != NO_ROW;
    }
    struct table *kernels = table_take(arena, table_select(arena, tasks, "startNs, endNs"), rows, count);
    int64_t *info_rows = table_add_ints(kernels, "info"), *class = table_add_ints(kernels, "class");
    for (size_t i = 0; i < count; i++) {
        enum op_class named = classes[info_rows[i] = found[rows[i]]];
        class[i] = named == OP_COMMUNICATION || named == OP_FUSED ? named : OP_COMPUTE;
        activity->has_graph |= model_is_graph(models[rows[i]]);
    }
    kernels->name = tasks->name;
    return kernels;
}

static struct table *read_steps(struct mapper *mapper, struct intervals busy, int64_t middle_ns)
{
    struct arena *arena = mapper->arena;
    struct table *steps = timed_steps(mapper);
    if (steps && !(steps = without_strays(mapper, steps, middle_ns))->row_count)
        steps = summaries_infer_steps(
            mapper, (struct interval){busy.items[0].start_ns, busy.items[busy.count - 1].end_ns}, middle_ns);
    if (!steps)
        return NULL;
    const int64_t *starts = table_ints(steps, "startNs"), *marked_ends = table_ints(steps, "endNs");
    int64_t *lengths = table_add_ints(steps, "stepNs"), *ends = table_add_ints(steps, "endNs");
    for (size_t row = 0; row < steps->row_count; row++) {
        lengths[row] = marked_ends[row] - starts[row];
        ends[row] = row + 1 < steps->row_count ? starts[row + 1] : marked_ends[row];
    }
    int64_t wanted = mapper->job->step_id;
    if (wanted != EVERY_STEP && !(steps = table_between(arena, steps, "step", wanted, wanted))->row_count) {
        if (map_step(mapper, &mapper->step))
            map_lacks(mapper, "step %lld has a stray time", (long long)wanted);
        return NULL;
    }
    return steps;
}

/* Keeps the events that start in a step. The last step is stretched to hold the whole of them. */
static struct table *place_in_steps(struct arena *arena, struct table *events, const struct table *steps,
                                    int64_t *last_end_ns)
{
    const int64_t *step_starts = table_ints(steps, "startNs"), *starts = table_ints(events, "startNs");
    size_t first = ints_count_at_most(starts, events->row_count, step_starts[0] - 1);
    size_t end = ints_count_at_most(starts, events->row_count, table_ints(steps, "endNs")[steps->row_count - 1] - 1);
    events = table_slice(arena, events, first, MAX_OF(end, first) - first);
    const int64_t *ends = table_ints(events, "endNs");
    int64_t *places = table_add_ints(events, "at");
    for (size_t row = 0, at = 0; row < events->row_count; row++) {
        while (at + 1 < steps->row_count && step_starts[at + 1] <= starts[first + row])
            at++;
        places[row] = (int64_t)at;
        *last_end_ns = MAX_OF(*last_end_ns, ends[row]);
    }
    return events;
}

static void add_groups(struct arena *arena, struct activity *activity)
{
    struct table *operators = activity->operators;
    const struct text **names = table_texts(operators, "name"), **groups = table_texts(operators, "GroupName");
    struct groups named = groups_find(arena, operators, "GroupName");
    int64_t *key_of = ARENA_ARRAY(arena, int64_t, named.count), *keys = table_add_ints(operators, "group");
    for (size_t i = 0; i < named.count; i++)
        key_of[i] = group_key(groups[named.first_row[i]]);
    /* Nameless groups are told apart by the digits in their operators' names, which is all that there is. */
    for (size_t row = 0; row < operators->row_count; row++)
        keys[row] =
            *text_chars(groups[row]) ? key_of[named.of_row[row]] : strtoll(operator_field(names[row], 2), NULL, 10);
    struct groups slots = groups_find(arena, operators, "group");
    int64_t *slot = table_add_ints(operators, "slot");
    for (size_t row = 0; row < operators->row_count; row++)
        slot[row] = slots.of_row[row];
    activity->slot_count = slots.count;
}

static struct table *of_class(struct arena *arena, const struct table *kernels, enum op_class class)
{
    return table_between(arena, kernels, "class", class, class);
}

bool activity_read(struct mapper *mapper, struct activity *activity)
{
    struct arena *arena = mapper->arena;
    *activity = (struct activity){0};
    struct table *kernels = read_kernels(mapper, activity);
    struct table *operators = kernels ? map_read(mapper, &ACTIVITY_OPERATORS) : NULL;
    if (operators && !operators->row_count)
        operators = summaries_operators(mapper);
    if (!operators)
        return false;
    int64_t middle_ns = middle_time(arena, kernels->row_count > operators->row_count ? kernels : operators);
    kernels = in_order(arena, without_strays(mapper, kernels, middle_ns));
    operators = in_order(arena, without_strays(mapper, operators, middle_ns));

    activity->kernels = of_class(arena, kernels, OP_COMPUTE);
    activity->compute = spans_covered(arena, activity->kernels);
    activity->communication = spans_covered(arena, operators);
    if (activity->kernels->row_count < kernels->row_count) {
        activity->fused =
            intervals_subtract(arena, spans_covered(arena, of_class(arena, kernels, OP_FUSED)), activity->compute);
        activity->communication = intervals_union(arena, activity->communication,
                                                  spans_covered(arena, of_class(arena, kernels, OP_COMMUNICATION)));
    }
    activity->busy =
        intervals_union(arena, activity->compute, intervals_union(arena, activity->fused, activity->communication));
    if (!activity->busy.count)
        return map_lacks(mapper, "it has neither kernels nor communication operators. Those are recorded with %s",
                         table_recorded_by("COMMUNICATION_OP"));
    if (!(activity->steps = read_steps(mapper, activity->busy, middle_ns)))
        return false;
    int64_t *last_end = &table_ints(activity->steps, "endNs")[activity->steps->row_count - 1], end_ns = *last_end;
    activity->kernels = place_in_steps(arena, activity->kernels, activity->steps, &end_ns);
    activity->operators = place_in_steps(arena, operators, activity->steps, &end_ns);
    *last_end = end_ns;
    add_groups(arena, activity);
    return kernels->row_count || summaries_add_totals(mapper, activity);
}

struct interval activity_step(const struct activity *activity, size_t at)
{
    return (struct interval){table_ints(activity->steps, "startNs")[at], table_ints(activity->steps, "endNs")[at]};
}

struct intervals activity_gaps(struct arena *arena, const struct activity *activity, size_t at)
{
    struct interval step = activity_step(activity, at);
    return intervals_subtract(arena, (struct intervals){&step, 1}, intervals_touching(activity->busy, step));
}

size_t activity_find_step(const struct activity *activity, int64_t id)
{
    const int64_t *ids = table_ints(activity->steps, "step");
    size_t at = 0;
    while (at < activity->steps->row_count && ids[at] != id)
        at++;
    return at;
}
