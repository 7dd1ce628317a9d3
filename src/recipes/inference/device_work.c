/* A device's kernels, collectives and copies as one table, each with its class. */
#include "base/aggregate.h"
#include "base/join.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/inference/activity.h"
#include "recipes/inference/matmul.h"
#include "recipes/inference/strays.h"
#include "recipes/spans.h"

#define EVENT_COLUMNS \
    "startNs, endNs, connectionId, kernelId, name:text, kind:text, class, direction, graph, bytes, flops:real"

const struct need WORK_TASKS = {
    "TASK", "startNs, endNs, globalTaskId?, connectionId?, deviceId?, streamId?, modelId?, taskType:text?",
    STEP_STARTS_IN, .optional = true};
const struct need WORK_KERNELS = {"COMPUTE_TASK_INFO",
                                  "globalTaskId, name:text?, opType:text?, inputShapes:text?, outputShapes:text?, "
                                  "outputFormats:text?",
                                  .optional = true};
const struct need WORK_EXPANDED = {"COMMUNICATION_SCHEDULE_TASK_INFO", "globalTaskId, name:text?", .optional = true};
const struct need WORK_TRANSFERS = {"COMMUNICATION_TASK_INFO", "globalTaskId", .optional = true};
const struct need WORK_COLLECTIVES = {
    "COMMUNICATION_OP",
    "startNs, endNs, connectionId?, deviceId?, name=opName:text?, kind=opType:text?, count?, dataType:text?",
    STEP_STARTS_IN, .optional = true};
const struct need WORK_COPIES = {"MEMCPY_INFO", "globalTaskId, bytes=size?, operation=memcpyOperation:text?",
                                 .optional = true};

struct intervals intervals_where(struct arena *arena, const struct table *events, const char *column, int64_t value)
{
    const struct table *times = table_select(arena, events, arena_printf(arena, "startNs, endNs, %s", column));
    times = table_between(arena, times, column, value, value);
    return spans_covered(arena, times);
}

/* With the columns that it lacks as nulls. */
static struct table *as_events(struct arena *arena, struct table *table)
{
    const struct table *model = table_new(arena, "events", EVENT_COLUMNS);
    for (const struct column *column = model->columns; column < model->columns + model->column_count; column++)
        if (!table_find(table, column->name))
            table_add_constant(table, column->name, (struct value){column->type, cell_null(column->type)});
    return table_select(arena, table, EVENT_COLUMNS);
}

static void describe_kernels(struct arena *arena, struct table *kernels)
{
    const struct text **names = table_texts(kernels, "name"), **types = table_texts(kernels, "opType");
    const struct text **tasks = table_texts(kernels, "taskType"), **formats = table_texts(kernels, "outputFormats");
    const struct text **inputs = table_texts(kernels, "inputShapes"), **outputs = table_texts(kernels, "outputShapes");
    const int64_t *models = table_ints(kernels, "modelId");
    struct groups same =
        groups_find(arena, kernels, "name, opType, taskType, inputShapes, outputShapes, outputFormats");
    const struct text **kinds = table_add_texts(kernels, "kind");
    int64_t *classes = table_add_ints(kernels, "class"), *graphs = table_add_ints(kernels, "graph");
    double *flops = table_add_reals(kernels, "flops");
    for (size_t row = 0; row < kernels->row_count; row++) {
        size_t first = same.first_row[same.of_row[row]];
        graphs[row] = model_is_graph(models[row]) ? models[row] : NULL_INT;
        if (first < row) {
            kinds[row] = kinds[first], classes[row] = classes[first], flops[row] = flops[first];
            continue;
        }
        kinds[row] = types[row] && !text_is(types[row], "N/A") ? types[row] : names[row] ? names[row] : tasks[row];
        enum op_class class = op_classify(text_chars(names[row]), text_chars(types[row]), text_chars(tasks[row]));
        classes[row] = class == OP_OTHER ? OP_COMPUTE : class;
        /* In a fractal format, the last size is that of a tile. */
        if (strcasestr(text_chars(kinds[row]), "matmul") && class != OP_FUSED &&
            !text_contains(formats[row], "FRACTAL"))
            flops[row] = matmul_flops(text_chars(inputs[row]), text_chars(outputs[row]));
    }
}

/* A graph's kernels, and all at the lowest level of profiling, may be known only by their task's type. Other
 * tasks with no details are left out, as in the profiler's own figures. */
static struct table *take_kernels(struct mapper *mapper, struct table **tasks)
{
    struct arena *arena = mapper->arena;
    const struct table *facts = map_read(mapper, &WORK_KERNELS);
    if (!facts)
        return NULL;
    const uint32_t *fact = table_lookup(arena, *tasks, facts, "globalTaskId");
    const struct text **types = table_texts(*tasks, "taskType");
    const int64_t *models = table_ints(*tasks, "modelId");
    size_t count = (*tasks)->row_count;
    bool *is_kernel = ARENA_ARRAY(arena, bool, count), *is_other = ARENA_ARRAY(arena, bool, count);
    const uint32_t *transfer = NULL;
    uint32_t *rows = ARENA_ARRAY(arena, uint32_t, count), kept = 0;
    for (size_t row = 0; row < count; row++) {
        bool is_unnamed = fact[row] == NO_ROW && (!facts->row_count || model_is_graph(models[row])) &&
                          text_starts_with(types[row], "KERNEL_");
        if (is_unnamed && !transfer) {
            const struct table *transfers = map_read(mapper, &WORK_TRANSFERS);
            if (!transfers)
                return NULL;
            transfer = table_lookup(arena, *tasks, transfers, "globalTaskId");
        }
        is_kernel[row] = fact[row] != NO_ROW || (is_unnamed && transfer[row] == NO_ROW);
        is_other[row] = !is_kernel[row];
        if (is_kernel[row])
            rows[kept++] = fact[row];
    }
    struct table *kernels = table_filter(arena, *tasks, is_kernel);
    *tasks = table_filter(arena, *tasks, is_other);
    facts = table_take(arena, facts, rows, kept);
    for (const struct column *column = facts->columns + 1; column < facts->columns + facts->column_count; column++)
        table_add_column(kernels, column->name, column->type, column->cells);
    describe_kernels(arena, kernels);
    table_add_column(kernels, "kernelId", COLUMN_INT, table_column(kernels, "globalTaskId")->cells);
    return as_events(arena, kernels);
}

/* Collectives that are expanded on the AI CPU, or run on the vector cores. */
static struct table *take_expanded(struct mapper *mapper, struct table **tasks)
{
    struct arena *arena = mapper->arena;
    const struct table *known = map_read(mapper, &WORK_EXPANDED);
    if (!known)
        return NULL;
    struct table *found =
        table_join(arena, *tasks, table_distinct(arena, known, "globalTaskId"), "globalTaskId", JOIN_INNER);
    if (found->row_count)
        *tasks = table_join(arena, *tasks, known, "globalTaskId", JOIN_ANTI);
    found = table_select(arena, found, "startNs, endNs, connectionId, name, kind=name");
    table_add_constant(found, "class", INT(OP_COMMUNICATION));
    return as_events(arena, found);
}

/* A collective's own SDMA tasks are not among these. */
static struct table *find_copies(struct mapper *mapper, const struct table *tasks)
{
    struct arena *arena = mapper->arena;
    const struct table *facts = map_read(mapper, &WORK_COPIES);
    if (!facts)
        return NULL;
    const uint32_t *fact = table_lookup(arena, tasks, facts, "globalTaskId");
    const struct text **types = table_texts(tasks, "taskType");
    bool *is_copy = ARENA_ARRAY(arena, bool, tasks->row_count);
    for (size_t row = 0; row < tasks->row_count; row++)
        is_copy[row] = fact[row] != NO_ROW || text_starts_with(types[row], "MEMCPY");
    struct table *copies = table_join(arena, table_filter(arena, tasks, is_copy),
                                      table_distinct(arena, facts, "globalTaskId"), "globalTaskId", JOIN_LEFT);
    const struct text **operations = table_texts(copies, "operation"), **kinds = table_add_texts(copies, "kind");
    const struct text *labels[] = {text_of(arena, "Memcpy"), text_of(arena, "Memcpy H2D"),
                                   text_of(arena, "Memcpy D2H")};
    int64_t *directions = table_add_ints(copies, "direction");
    for (size_t row = 0; row < copies->row_count; row++) {
        directions[row] = text_starts_with(operations[row], "host to device")   ? HOST_TO_DEVICE
                          : text_starts_with(operations[row], "device to host") ? DEVICE_TO_HOST
                                                                                : DIRECTION_OTHER;
        kinds[row] = labels[directions[row]];
    }
    table_add_constant(copies, "class", INT(OP_COPY));
    return as_events(arena, copies);
}

/* Every type's name ends in its bits: INT8, BFP16. 0 for any other. */
static int64_t element_bytes(const struct text *type)
{
    static const char *const BITS[] = {"T8", "16", "32", "64", "128"};
    for (size_t i = 0; i < COUNT_OF(BITS); i++)
        if (text_ends_with(type, BITS[i]))
            return 1 << i;
    return 0;
}

static struct table *describe_collectives(struct arena *arena, struct table *collectives)
{
    const struct text **types = table_texts(collectives, "dataType");
    const int64_t *counts = table_ints(collectives, "count");
    int64_t *bytes = table_add_ints(collectives, "bytes");
    for (size_t row = 0; row < collectives->row_count; row++)
        if (counts[row] > 0 && counts[row] < INT64_MAX / 16 && element_bytes(types[row]))
            bytes[row] = counts[row] * element_bytes(types[row]);
    table_add_constant(collectives, "class", INT(OP_COMMUNICATION));
    return as_events(arena, collectives);
}

/* A collective inside a fused kernel is that kernel, and a kernel beside a collective is that collective. */
static void mark_counted(struct arena *arena, struct table *events, size_t collective_count)
{
    const int64_t *starts = table_ints(events, "startNs"), *ends = table_ints(events, "endNs");
    const int64_t *classes = table_ints(events, "class");
    struct intervals fused = intervals_where(arena, events, "class", OP_FUSED);
    struct intervals collectives = intervals_from(arena, starts, ends, collective_count);
    int64_t *is_counted = table_add_ints(events, "isCounted");
    for (size_t row = 0; row < events->row_count; row++) {
        struct interval own = {starts[row], ends[row]};
        is_counted[row] = classes[row] != OP_COMMUNICATION ||
                          (2 * intervals_length_within(fused, own) <= own.end_ns - own.start_ns &&
                           (row < collective_count || !intervals_length_within(collectives, own)));
    }
}

/* The union of several devices' work would hide each one's idle time. */
static void keep_one_device(struct mapper *mapper, struct table **tasks, struct table **collectives)
{
    struct arena *arena = mapper->arena;
    const struct table *ids = table_drop_nulls(arena, table_select(arena, *tasks, "deviceId"), "deviceId");
    struct int_range range = ids->row_count ? ints_range(ids->columns[0].ints, ids->row_count) : (struct int_range){0};
    if (range.least == range.greatest)
        return;
    ids = table_aggregate(arena, ids, "deviceId", "tasks=size(deviceId)");
    int64_t chosen = table_ints(table_top(arena, ids, "-tasks, deviceId", 1), "deviceId")[0];
    map_note(mapper, "the profile has %zu devices; only the one with the most tasks, %lld, is analyzed", ids->row_count,
             (long long)chosen);
    struct table **tables[] = {tasks, collectives};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        const int64_t *devices = table_ints(*tables[i], "deviceId");
        bool *keep = ARENA_ARRAY(arena, bool, (*tables[i])->row_count);
        for (size_t row = 0; row < (*tables[i])->row_count; row++)
            keep[row] = devices[row] == chosen || devices[row] == NULL_INT;
        *tables[i] = table_filter(arena, *tables[i], keep);
    }
}

bool device_work_read(struct mapper *mapper, struct device_work *work)
{
    struct arena *arena = mapper->arena;
    struct table *tasks = timed_read(mapper, &WORK_TASKS),
                 *collectives = tasks ? timed_read(mapper, &WORK_COLLECTIVES) : NULL;
    if (!collectives)
        return false;
    if (tasks->row_count + collectives->row_count) {
        struct interval stretch =
            strays_main_stretch(arena, tasks->row_count >= collectives->row_count ? tasks : collectives);
        tasks = strays_drop(mapper, tasks, stretch, WORK_TASKS.table);
        collectives = strays_drop(mapper, collectives, stretch, WORK_COLLECTIVES.table);
    }
    keep_one_device(mapper, &tasks, &collectives);
    const struct table *parts[4] = {describe_collectives(arena, collectives)};
    if (!(parts[1] = take_expanded(mapper, &tasks)) || !(parts[2] = take_kernels(mapper, &tasks)) ||
        !(parts[3] = find_copies(mapper, tasks)))
        return false;
    struct table *events = table_concat(arena, parts, COUNT_OF(parts));
    mark_counted(arena, events, collectives->row_count);
    events = table_sort(arena, table_between(arena, events, "class", OP_COMPUTE, OP_COPY), "startNs");
    *work = (struct device_work){events, tasks};
    if (events->row_count)
        work->span = (struct interval){table_ints(events, "startNs")[0],
                                       ints_range(table_ints(events, "endNs"), events->row_count).greatest};
    return true;
}
