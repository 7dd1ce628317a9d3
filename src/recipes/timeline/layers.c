#include "recipes/timeline/layers.h"

#include "base/group.h"
#include "base/join.h"
#include "base/select.h"
#include "recipes/diagnosis/cluster/summaries.h"
#include "recipes/timed_events.h"
#include "recipes/timeline/stacks.h"

const struct need EVENTS_OF_FRAMEWORK = {"PYTORCH_API",
                                         "startNs, endNs, name:text, api=type:text?, lane=globalTid?, "
                                         "shapes=inputShapes:text?, chain=callchainId?, link=connectionId?",
                                         .optional = true};
const struct need EVENTS_OF_CANN = {"CANN_API", "startNs, endNs, name:text, lane=globalTid?", .optional = true};
const struct need EVENTS_OF_TASKS = {
    "TASK", "startNs, endNs, globalTaskId, connectionId?, kind=taskType:text?, device=deviceId?, lane=streamId?",
    .optional = true};
const struct need EVENTS_OF_KERNELS = {
    "COMPUTE_TASK_INFO", "globalTaskId, name:text, type=opType:text?, shapes=inputShapes:text?", .optional = true};
static const struct need SCHEDULERS = {"COMMUNICATION_SCHEDULE_TASK_INFO", "globalTaskId, name:text", .optional = true};
static const struct need TRANSFERS = {"COMMUNICATION_TASK_INFO", "globalTaskId, name=taskType:text?", .optional = true};
static const struct need COLLECTIVES = {
    "COMMUNICATION_OP", "startNs, endNs, label=opName:text, group=groupName:text?, connectionId?, device=deviceId?",
    .optional = true};
static const struct need MARKS = {"MSTX_EVENTS", "startNs, endNs?, name=message:text, lane=globalTid?",
                                  .optional = true};
static const struct need COLLECTIONS = {"GC_RECORD", "startNs, endNs, lane=globalTid?", .optional = true};

static void add_layer(struct table_list *layers, struct table *events, enum event_layer layer)
{
    table_add_constant(events, "layer", INT(layer));
    ARENA_PUSH(events->arena, layers->items, layers->count, events);
}

/* Where `events` has a row in `other`, takes its text. The column is made if need be. */
static void take_texts(struct table *events, const struct table *other, const uint32_t *found, const char *column)
{
    const struct column *before = table_find(events, column);
    const struct text **own = before ? before->texts : NULL, **theirs = table_texts(other, column);
    const struct text **texts = table_add_texts(events, column);
    for (size_t row = 0; row < events->row_count; row++)
        texts[row] = found[row] != NO_ROW && theirs[found[row]] ? theirs[found[row]] : own ? own[row] : NULL;
}

static void take_stacks(struct table *events, const struct table *launches)
{
    if (launches->row_count)
        take_texts(events, launches, table_lookup(events->arena, events, launches, "connectionId"), "stack");
}

/* Python's functions and the program's own ranges lie around the operators, and would hide them in one lane. */
static void add_framework(struct table_list *layers, struct table *events)
{
    add_layer(layers, events, EVENTS_FRAMEWORK);
    const struct text **names = table_texts(events, "name"), **apis = table_texts(events, "api");
    const struct text **labels = table_add_texts(events, "label"), *step = text_of(events->arena, "ProfilerStep");
    struct groups same = groups_find(events->arena, events, "name, api");
    int64_t *of_group = ARENA_ARRAY(events->arena, int64_t, same.count), *of_row = table_ints(events, "layer");
    bool *is_step = ARENA_ARRAY(events->arena, bool, same.count);
    for (size_t group = 0; events->row_count && group < same.count; group++) {
        size_t row = same.first_row[group];
        is_step[group] = text_starts_with(names[row], "ProfilerStep#");
        of_group[group] = is_step[group] || text_is(apis[row], "mstx") ? EVENTS_MARK
                          : text_is(apis[row], "trace")                ? EVENTS_PYTHON
                                                                       : EVENTS_FRAMEWORK;
    }
    const struct text **shared = table_add_texts(events, "name");
    for (size_t row = 0; row < events->row_count; row++) {
        of_row[row] = of_group[same.of_row[row]];
        labels[row] = is_step[same.of_row[row]] ? names[row] : NULL;
        shared[row] = labels[row] ? step : names[row];
    }
}

/* A marker has no end. */
static struct table *read_marks(struct mapper *mapper)
{
    struct table *marks = map_read(mapper, &MARKS);
    if (!marks)
        return NULL;
    const int64_t *starts = table_ints(marks, "startNs"), *given = table_ints(marks, "endNs");
    int64_t *ends = table_add_ints(marks, "endNs");
    for (size_t row = 0; row < marks->row_count; row++)
        ends[row] = given[row] == NULL_INT ? starts[row] : given[row];
    return timed_keep(mapper, marks);
}

static bool read_host(struct mapper *mapper, struct table_list *layers, const struct table **launches)
{
    struct table *framework, *calls, *marks, *collections;
    if (!(framework = timed_read(mapper, &EVENTS_OF_FRAMEWORK)) || !(*launches = stacks_add(mapper, framework)) ||
        !(calls = timed_read(mapper, &EVENTS_OF_CANN)) || !(marks = read_marks(mapper)) ||
        !(collections = timed_read(mapper, &COLLECTIONS)))
        return false;
    table_add_constant(collections, "name", TEXT(text_of(mapper->arena, "Python GC")));
    add_framework(layers, framework);
    add_layer(layers, calls, EVENTS_CANN);
    add_layer(layers, marks, EVENTS_MARK);
    add_layer(layers, collections, EVENTS_FRAMEWORK);
    return true;
}

static struct table *read_tasks(struct mapper *mapper, struct table_list *layers)
{
    struct arena *arena = mapper->arena;
    struct table *tasks;
    const struct table *kernels, *schedulers, *transfers;
    if (!(tasks = timed_read(mapper, &EVENTS_OF_TASKS)) || !(kernels = map_read(mapper, &EVENTS_OF_KERNELS)) ||
        !(schedulers = map_read(mapper, &SCHEDULERS)) || !(transfers = map_read(mapper, &TRANSFERS)))
        return NULL;
    add_layer(layers, tasks, EVENTS_TASK);
    table_add_column(tasks, "name", COLUMN_TEXT, table_column(tasks, "kind")->cells);
    const uint32_t *kernel = table_lookup(arena, tasks, kernels, "globalTaskId");
    const uint32_t *transfer = table_lookup(arena, tasks, transfers, "globalTaskId");
    take_texts(tasks, transfers, transfer, "name");
    take_texts(tasks, schedulers, table_lookup(arena, tasks, schedulers, "globalTaskId"), "name");
    take_texts(tasks, kernels, kernel, "name");
    take_texts(tasks, kernels, kernel, "type");
    take_texts(tasks, kernels, kernel, "shapes");
    int64_t *of_row = table_ints(tasks, "layer");
    const struct text **given = table_texts(tasks, "kind"), **kinds = table_add_texts(tasks, "kind");
    const struct text *any_kernel = text_of(arena, "KERNEL"); /* it computes, whatever type its task has */
    for (size_t row = 0; row < tasks->row_count; row++) {
        of_row[row] = transfer[row] != NO_ROW && kernel[row] == NO_ROW ? EVENTS_TRANSFER : EVENTS_TASK;
        kinds[row] = kernel[row] == NO_ROW ? given[row] : any_kernel;
    }
    return tasks;
}

/* "hcom_allReduce" of "hcom_allReduce__576_0_1". */
static void name_collectives(struct table *collectives)
{
    struct text_pool *pool = text_pool_create(collectives->arena);
    const struct text **labels = table_texts(collectives, "label"), **names = table_add_texts(collectives, "name");
    for (size_t row = 0; row < collectives->row_count; row++) {
        const char *label = text_chars(labels[row]);
        size_t size = strlen(label);
        while (size && strchr("_0123456789", label[size - 1]))
            size--;
        names[row] = label[size] == '_' && size ? text_intern(pool, label, size) : labels[row];
    }
}

static struct table *read_collectives(struct mapper *mapper)
{
    struct table *collectives = timed_read(mapper, &COLLECTIVES);
    if (!collectives || collectives->row_count)
        return collectives;
    const struct table *summaries = summaries_operators(mapper);
    if (!summaries)
        return NULL;
    collectives = table_select(mapper->arena, summaries, "startNs, endNs, label=name, group=GroupName");
    table_add_ints(collectives, "connectionId");
    return timed_keep(mapper, collectives);
}

/* A collective runs on the stream of its tasks. On a 910B, one more task lies around those: its type is AI_CORE, but
 * it is no kernel and computes nothing. */
static void tie_to_tasks(struct table *collectives, const struct table *tasks)
{
    const uint32_t *task = table_lookup(tasks->arena, collectives, tasks, "connectionId");
    const uint32_t *collective = table_lookup(tasks->arena, tasks, collectives, "connectionId");
    const int64_t *streams = table_ints(tasks, "lane");
    const struct text **names = table_texts(tasks, "name"), **kinds = table_texts(tasks, "kind");
    int64_t *lanes = table_add_ints(collectives, "lane"), *layers = table_ints(tasks, "layer");
    for (size_t row = 0; row < collectives->row_count; row++)
        lanes[row] = task[row] == NO_ROW ? NULL_INT : streams[task[row]];
    for (size_t row = 0; row < tasks->row_count; row++)
        if (collective[row] != NO_ROW && text_equal(names[row], kinds[row]))
            layers[row] = EVENTS_TRANSFER;
}

bool layers_read(struct mapper *mapper, struct table_list *layers)
{
    const struct table *launches;
    struct table *tasks, *collectives;
    *layers = (struct table_list){0};
    if (!read_host(mapper, layers, &launches) || !(tasks = read_tasks(mapper, layers)) ||
        !(collectives = read_collectives(mapper)))
        return false;
    name_collectives(collectives);
    tie_to_tasks(collectives, tasks);
    take_stacks(tasks, launches);
    take_stacks(collectives, launches);
    add_layer(layers, collectives, EVENTS_COLLECTIVE);
    return true;
}
