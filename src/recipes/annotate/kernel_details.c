#include "recipes/annotate/kernel_details.h"

#include "base/aggregate.h"
#include "base/convert.h"
#include "base/join.h"
#include "base/select.h"
#include "base/sort.h"

#define KERNEL_COLUMNS                                                                                       \
    "op_name, block_dim, mix_block_dim, op_type, task_type, input_formats, input_shapes, input_data_types, " \
    "output_shapes, output_formats, output_data_types"
#define TASK_COLUMNS "task_start_time, task_duration, device_id, model_id, stream_id, context_id, task_id"

const struct need DETAILED_TASKS = {
    "TASK",
    "globalTaskId, connectionId, startNs, endNs, durationNs, device_id=deviceId?, model_id=modelId?, "
    "stream_id=streamId?, context_id=contextId?, task_id=taskId?",
    STEP_STARTS_IN};
static const struct need KERNELS = {
    "COMPUTE_TASK_INFO",
    "globalTaskId, op_name=name:text, block_dim=blockNum?, mix_block_dim=mixBlockNum?, op_type=opType:text?, "
    "task_type=taskType:text?, input_formats=inputFormats:text?, input_shapes=inputShapes:text?, "
    "input_data_types=inputDataTypes:text?, output_shapes=outputShapes:text?, output_formats=outputFormats:text?, "
    "output_data_types=outputDataTypes:text?, op_state=opState:text?",
    .optional = true};
static const struct need STATES = {"COMPUTE_TASK_INFO", "opState:text", .optional = true};
static const struct need COLLECTIVES = {
    "COMMUNICATION_OP", "op_name=opName:text, op_type=opType:text, connectionId, startNs, endNs, durationNs",
    STEP_STARTS_IN, true};
static const struct need SCHEDULED = {"COMMUNICATION_SCHEDULE_TASK_INFO",
                                      "globalTaskId, op_name=name:text, op_type=opType:text, task_type=taskType:text",
                                      .optional = true};
static const struct need COUNTERS = {"TASK_PMU_INFO", "globalTaskId, name:text, value:real", .optional = true};

/* Each with the device and model of its tasks, where they agree on those. */
static struct table *place_collectives(struct arena *arena, const struct table *collectives, const struct table *tasks)
{
    tasks = table_select(arena, tasks, "connectionId, device_id, model_id");
    const struct table *places =
        table_aggregate(arena, table_join(arena, tasks, collectives, "connectionId", JOIN_SEMI), "connectionId",
                        "device_id=min(device_id), model_id=min(model_id), device=max(device_id), model=max(model_id)");
    const int64_t *devices[] = {table_ints(places, "device_id"), table_ints(places, "device")};
    const int64_t *models[] = {table_ints(places, "model_id"), table_ints(places, "model")};
    bool *agree = ARENA_ARRAY(arena, bool, places->row_count);
    for (size_t row = 0; row < places->row_count; row++)
        agree[row] = devices[0][row] == devices[1][row] && models[0][row] == models[1][row];
    struct table *placed =
        table_join(arena, collectives, table_filter(arena, places, agree), "connectionId", JOIN_INNER);
    table_add_constant(placed, "task_type", TEXT(text_of(arena, "COMMUNICATION")));
    return placed;
}

/* With the columns of the first, which are null in the others' rows where they lack them. */
static struct table *concat_padded(struct arena *arena, struct table **parts, size_t count)
{
    for (size_t part = 1; part < count; part++) {
        for (size_t i = 0; i < parts[0]->column_count; i++) {
            const struct column *column = &parts[0]->columns[i];
            if (!table_find(parts[part], column->name))
                table_add_constant(parts[part], column->name, (struct value){column->type, cell_null(column->type)});
        }
    }
    return table_concat(arena, (const struct table *const *)parts, count);
}

/* Where there are counters, the peer fills every gap of a kernel's row with 0. */
static void fill_gaps(struct arena *arena, struct table *kernels)
{
    for (struct column *column = kernels->columns; column < kernels->columns + kernels->column_count; column++) {
        const union cell *cells = column->cells, zero = convert_int(arena, 0, column->type);
        column->cells = ARENA_ARRAY(arena, union cell, kernels->row_count);
        for (size_t row = 0; row < kernels->row_count; row++)
            column->cells[row] = cell_is_null(column->type, cells[row]) ? zero : cells[row];
    }
}

/* The nearest double, which converting first would miss for a timestamp. */
static void add_microseconds(struct table *table, const char *name, const int64_t *values_ns)
{
    double *values_us = table_add_reals(table, name);
    for (size_t row = 0; row < table->row_count; row++) {
        int64_t value_ns = values_ns[row], whole_us = value_ns / 1000;
        if (value_ns != NULL_INT)
            values_us[row] = value_ns < (int64_t)1 << 53 ? (double)value_ns / 1000
                                                         : (double)whole_us + (double)(value_ns % 1000) / 1000;
    }
}

/* A column for each counter, in the order of their names. `ids` is null in rows that are not kernels. */
static void add_counters(struct arena *arena, struct table *details, const struct table *ids,
                         const struct table *counters)
{
    enum { MOST_COUNTERS = 256 };
    struct groups kinds = groups_find(arena, counters, "name");
    const struct table *names = groups_keys(arena, &kinds, counters, "name");
    const uint32_t *order = table_order(arena, names, "name");
    const uint32_t *row_of_value = table_lookup(arena, counters, ids, "globalTaskId");
    const uint32_t *first_of_task = table_lookup(arena, ids, ids, "globalTaskId");
    const double *values = table_reals(counters, "value");
    double **columns = ARENA_ZEROS(arena, double *, kinds.count), *divisors = ARENA_ZEROS(arena, double, kinds.count);
    for (size_t i = 0; i < MIN_OF(kinds.count, (size_t)MOST_COUNTERS); i++) {
        const struct text *counter = names->columns[0].texts[order[i]];
        const char *name = text_is(counter, "aiv_total_time")   ? "aiv_time"
                           : text_is(counter, "aic_total_time") ? "aicore_time"
                                                                : counter->chars;
        if (table_find(details, name))
            continue;
        divisors[order[i]] = strstr(name, "time") ? 1000 : 1;
        columns[order[i]] = table_add_reals(details, name);
        for (size_t row = 0; row < details->row_count; row++)
            columns[order[i]][row] = first_of_task[row] == NO_ROW ? NULL_REAL : 0;
    }
    for (size_t i = counters->row_count; i--;) /* backwards, so that a task's first value stays */
        if (row_of_value[i] != NO_ROW && columns[kinds.of_row[i]])
            columns[kinds.of_row[i]][row_of_value[i]] = values[i] / divisors[kinds.of_row[i]];
    for (size_t row = 0; row < details->row_count; row++) /* the halves of a mixed kernel share an id */
        for (size_t kind = 0; first_of_task[row] < row && kind < kinds.count; kind++)
            if (columns[kind])
                columns[kind][row] = columns[kind][first_of_task[row]];
}

/* The peer's "wait": this end less the start before, in doubles. It is 0 in the row that it happened to read first,
 * and an empty cell, not N/A, in the earliest. */
static void add_peer_waits(struct arena *arena, struct table *details, const struct table *rows, const uint32_t *order)
{
    const int64_t *starts_ns = table_ints(rows, "startNs"), *ends_ns = table_ints(rows, "endNs");
    double *waits_us = table_add_reals(details, "task_wait_time");
    for (size_t row = 0; row < rows->row_count; row++) {
        if (!order[row])
            waits_us[row] = 0;
        else if (row && ends_ns[row] != NULL_INT)
            waits_us[row] = ((double)ends_ns[row] - (double)starts_ns[row - 1]) / 1000;
    }
    if (!rows->row_count || !order[0])
        return;
    union cell *texts = convert_column(arena, table_column(details, "task_wait_time"), rows->row_count, COLUMN_TEXT);
    table_add_column(details, "task_wait_time", COLUMN_TEXT, texts)[0].t = text_of(arena, "");
}

/* How long the device had been running none of these when each began. */
static struct table *true_waits(struct arena *arena, const struct table *rows)
{
    struct table *waits = table_select(arena, rows, "device_id, start_ns=startNs, duration_ns=durationNs");
    struct groups devices = groups_find(arena, rows, "device_id");
    const int64_t *starts_ns = table_ints(rows, "startNs"), *ends_ns = table_ints(rows, "endNs");
    int64_t *waits_ns = table_add_ints(waits, "wait_ns"), *busy_until_ns = ARENA_ZEROS(arena, int64_t, devices.count);
    for (size_t row = 0; row < rows->row_count; row++) {
        int64_t *until_ns = &busy_until_ns[devices.of_row[row]];
        waits_ns[row] = *until_ns && starts_ns[row] > *until_ns ? starts_ns[row] - *until_ns : 0;
        *until_ns = MAX_OF(*until_ns, ends_ns[row]);
    }
    return waits;
}

bool kernel_details_read(struct mapper *mapper, struct kernel_details *result)
{
    struct arena *arena = mapper->arena;
    const struct table *tasks = map_read(mapper, &DETAILED_TASKS), *kernels, *states, *collectives, *scheduled,
                       *counters;
    if (!(kernels = map_read(mapper, &KERNELS)) || !(states = map_read(mapper, &STATES)) ||
        !(collectives = map_read(mapper, &COLLECTIVES)) || !(scheduled = map_read(mapper, &SCHEDULED)) ||
        !(counters = map_read(mapper, &COUNTERS)))
        return false;
    counters = table_drop_nulls(arena, counters, "name, value");
    struct table *parts[] = {table_join(arena, kernels, tasks, "globalTaskId", JOIN_INNER),
                             place_collectives(arena, collectives, tasks),
                             table_join(arena, scheduled, tasks, "globalTaskId", JOIN_INNER)};
    bool has_counters = counters->row_count && parts[0]->row_count;
    if (has_counters)
        fill_gaps(arena, parts[0]);
    table_add_ints(parts[2], "globalTaskId"); /* only kernels get counters */
    struct table *rows = concat_padded(arena, parts, COUNT_OF(parts));
    const uint32_t *order = table_order(arena, rows, "startNs");
    rows = table_take(arena, rows, order, rows->row_count);
    add_microseconds(rows, "task_start_time", table_ints(rows, "startNs"));
    add_microseconds(rows, "task_duration", table_ints(rows, "durationNs"));
    struct table *details = table_select(
        arena, rows, states->row_count ? KERNEL_COLUMNS ", op_state, " TASK_COLUMNS : KERNEL_COLUMNS ", " TASK_COLUMNS);
    if (has_counters)
        add_counters(arena, details, rows, counters);
    add_peer_waits(arena, details, rows, order);
    *result = (struct kernel_details){details, true_waits(arena, rows)};
    return true;
}
