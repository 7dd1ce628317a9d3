#include "recipes/annotate/kernel_details.h"

#include "base/aggregate.h"
#include "base/convert.h"
#include "base/join.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/annotate/kernel_counters.h"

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

static const struct result_spec DETAILS = {.unit = CSV_AS_IS, .csv_null = "N/A"};

enum { KERNEL, COLLECTIVE, SCHEDULED_TASK, PARTS };
enum { BATCH_ROWS = 512 }; /* with some 45 columns, these stay in the CPU's cache until they are written */

/* The rows are never put together whole. They are numbered through the parts, end to end. */
struct listing {
    struct table *parts[PARTS];
    struct kernel_counters counters;
    bool has_states;
    const uint32_t *order;     /* the numbers of the rows, by start */
    const struct table *times; /* in that order: device_id, startNs, endNs and durationNs */
};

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

/* Where there are counters, the peer fills every gap of a kernel's row with 0. */
static void fill_gaps(struct arena *arena, struct table *kernels)
{
    for (struct column *column = kernels->columns; column < kernels->columns + kernels->column_count; column++) {
        const union cell *cells = column->cells, zero = convert_int(arena, 0, column->type);
        for (size_t row = 0; row < kernels->row_count; row++) {
            if (!cell_is_null(column->type, cells[row]))
                continue;
            if (column->cells == cells)
                column->cells = arena_copy(arena, cells, kernels->row_count, sizeof *cells);
            column->cells[row] = zero;
        }
    }
}

/* The rows with these numbers. They have the kernels' columns, which are null where another part lacks them. */
static struct table *take_rows(struct arena *arena, struct table *const *parts, const uint32_t *numbers, size_t count)
{
    const size_t firsts[PARTS] = {0, parts[0]->row_count, parts[0]->row_count + parts[1]->row_count};
    struct table *rows = table_with_rows(arena, "rows", count);
    for (size_t i = 0; i < parts[KERNEL]->column_count; i++) {
        const struct column *model = &parts[KERNEL]->columns[i], *sources[PARTS];
        for (size_t part = 0; part < PARTS; part++)
            sources[part] = table_find(parts[part], model->name);
        union cell *cells = table_add_column(rows, model->name, model->type, NULL), null = cell_null(model->type);
        for (size_t row = 0; row < count; row++) {
            size_t part = (size_t)(numbers[row] >= firsts[1]) + (numbers[row] >= firsts[2]);
            cells[row] = sources[part] ? sources[part]->cells[numbers[row] - firsts[part]] : null;
        }
    }
    return rows;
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

/* They are null in rows that are not kernels. */
static void add_counters(struct arena *arena, struct table *details, const struct listing *listing, size_t first)
{
    uint32_t *rows = ARENA_ARRAY(arena, uint32_t, details->row_count);
    for (size_t row = 0; row < details->row_count; row++) {
        uint32_t number = listing->order[first + row];
        rows[row] = number < listing->parts[KERNEL]->row_count ? listing->counters.rows[number] : NO_ROW;
    }
    const struct table *values = table_take(arena, listing->counters.values, rows, details->row_count);
    for (const struct column *column = values->columns; column < values->columns + values->column_count; column++)
        if (!table_find(details, column->name))
            table_add_column(details, column->name, column->type, column->cells);
}

/* The peer's "wait": this end less the start before, in doubles. It is 0 in the row that it happened to read first,
 * and an empty cell, not N/A, in the earliest. */
static void add_peer_waits(struct arena *arena, struct table *details, const struct listing *listing, size_t first)
{
    const int64_t *starts_ns = table_ints(listing->times, "startNs"), *ends_ns = table_ints(listing->times, "endNs");
    double *waits_us = table_add_reals(details, "task_wait_time");
    for (size_t row = first; row < first + details->row_count; row++) {
        if (!listing->order[row])
            waits_us[row - first] = 0;
        else if (row && ends_ns[row] != NULL_INT && starts_ns[row - 1] != NULL_INT)
            waits_us[row - first] = ((double)ends_ns[row] - (double)starts_ns[row - 1]) / 1000;
    }
    if (first || !listing->order[0])
        return;
    union cell *texts = convert_column(arena, table_column(details, "task_wait_time"), details->row_count, COLUMN_TEXT);
    table_add_column(details, "task_wait_time", COLUMN_TEXT, texts)[0].t = text_of(arena, "");
}

static const struct table *batch_of_details(const struct result *result, size_t index, struct arena *arena)
{
    const struct listing *listing = result->context;
    size_t first = index * BATCH_ROWS, count = MIN_OF(listing->times->row_count - first, (size_t)BATCH_ROWS);
    struct table *rows = take_rows(arena, listing->parts, listing->order + first, count);
    add_microseconds(rows, "task_start_time", table_ints(rows, "startNs"));
    add_microseconds(rows, "task_duration", table_ints(rows, "durationNs"));
    struct table *details = table_select(arena, rows,
                                         listing->has_states ? KERNEL_COLUMNS ", op_state, " TASK_COLUMNS
                                                             : KERNEL_COLUMNS ", " TASK_COLUMNS);
    add_counters(arena, details, listing, first);
    add_peer_waits(arena, details, listing, first);
    return details;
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

static void put_in_order(struct arena *arena, struct listing *listing)
{
    const struct table *parts[PARTS];
    for (size_t part = 0; part < PARTS; part++)
        parts[part] = table_select(arena, listing->parts[part], "device_id, startNs, endNs, durationNs");
    const struct table *times = table_concat(arena, parts, PARTS);
    listing->order = table_order(arena, times, "startNs");
    listing->times = table_take(arena, times, listing->order, times->row_count);
}

bool kernel_details_read(struct mapper *mapper, struct kernel_details *result)
{
    struct arena *arena = mapper->arena;
    const struct table *tasks = map_read(mapper, &DETAILED_TASKS), *kernels, *states, *collectives, *scheduled;
    if (!(kernels = map_read(mapper, &KERNELS)) || !(states = map_read(mapper, &STATES)) ||
        !(collectives = map_read(mapper, &COLLECTIVES)) || !(scheduled = map_read(mapper, &SCHEDULED)))
        return false;
    struct listing *listing = ARENA_NEW(arena, struct listing);
    listing->parts[KERNEL] = table_join(arena, kernels, tasks, "globalTaskId", JOIN_INNER);
    listing->parts[COLLECTIVE] = place_collectives(arena, collectives, tasks);
    listing->parts[SCHEDULED_TASK] = table_join(arena, scheduled, tasks, "globalTaskId", JOIN_INNER);
    listing->has_states = states->row_count > 0;
    if (!kernel_counters_read(mapper, listing->parts[KERNEL], &listing->counters))
        return false;
    if (listing->counters.values->column_count)
        fill_gaps(arena, listing->parts[KERNEL]);
    put_in_order(arena, listing);
    size_t batch_count = (listing->times->row_count + BATCH_ROWS - 1) / BATCH_ROWS;
    *result =
        (struct kernel_details){{&DETAILS, batch_count, batch_of_details, listing}, true_waits(arena, listing->times)};
    return true;
}
