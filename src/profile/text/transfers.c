/* COMMUNICATION_TASK_INFO: the trace's small tasks of communication, each with the operator that it ran for. */
#include "base/bisect.h"
#include "base/select.h"
#include "base/sort.h"
#include "profile/text/builder.h"
#include "profile/text/tasks.h"

struct row_range {
    size_t first, end;
};

/* Narrows rows whose `values` ascend to those with the greatest that is at most `limit`. No value is null. */
static struct row_range last_run(const int64_t *values, struct row_range rows, int64_t limit)
{
    values += rows.first;
    size_t end = ints_count_at_most(values, rows.end - rows.first, limit);
    size_t first = end ? ints_count_at_most(values, end, values[end - 1] - 1) : 0;
    return (struct row_range){rows.first + first, rows.first + end};
}

/* A group's planes are the threads that follow its own, so a transfer belongs to the nearest thread of operators
 * before its own, and there to the last operator that began by its start. The keys are pid, tid and start, sorted. */
static uint32_t operator_of(const int64_t *const keys[3], size_t count, int64_t pid, int64_t tid, int64_t start_ns)
{
    enum { ROUNDING_NS = 2 };
    struct row_range rows = last_run(keys[0], (struct row_range){0, count}, pid);
    if (rows.first == rows.end || keys[0][rows.first] != pid)
        return NO_ROW;
    rows = last_run(keys[1], rows, tid);
    rows = last_run(keys[2], rows, MIN_OF(start_ns, INT64_MAX - ROUNDING_NS) + ROUNDING_NS);
    return rows.first == rows.end ? NO_ROW : (uint32_t)rows.end - 1;
}

static bool build_transfers(struct text_profile *profile, struct error *error)
{
    struct arena *arena = profile->reading->arena;
    const struct table *events, *operators, *tasks;
    if (!text_get(profile, "transfers", &events, error) || !events || !text_get(profile, "tasks", &tasks, error) ||
        !text_get(profile, "placed_operators", &operators, error))
        return false;
    operators = table_sort(arena, table_drop_nulls(arena, operators, "pid, tid, startNs"), "pid, tid, startNs");
    const int64_t *const keys[] = {table_ints(operators, "pid"), table_ints(operators, "tid"),
                                   table_ints(operators, "startNs")};
    const int64_t *pids = table_ints(events, "pid"), *tids = table_ints(events, "tid");
    const int64_t *starts = table_ints(events, "startNs");
    struct table *transfers = table_select(arena, events, NULL);
    uint32_t *owners = ARENA_ARRAY(arena, uint32_t, events->row_count);
    int64_t *planes = table_add_ints(transfers, "planeId");
    for (size_t row = 0; row < events->row_count; row++) {
        owners[row] = operator_of(keys, operators->row_count, pids[row], tids[row], starts[row]);
        if (owners[row] != NO_ROW)
            planes[row] = (int64_t)((uint64_t)tids[row] - (uint64_t)keys[1][owners[row]] - 1);
    }
    const struct table *owned =
        table_take(arena, table_select(arena, operators, "name=opName, groupName, opId"), owners, events->row_count);
    for (const struct column *column = owned->columns; column < owned->columns + owned->column_count; column++)
        table_add_column(transfers, column->name, column->type, column->cells);
    const uint32_t *matches = tasks_match(arena, transfers, tasks);
    int64_t *ids = table_add_ints(transfers, "globalTaskId");
    for (size_t row = 0; row < events->row_count; row++)
        ids[row] = matches[row] == NO_ROW ? NULL_INT : matches[row];
    text_put_filled(profile, "COMMUNICATION_TASK_INFO",
                    table_select(arena, transfers,
                                 "name, globalTaskId, taskType, planeId, groupName, srcRank, dstRank, transportType, "
                                 "size, dataType, linkType, opId"));
    return true;
}

const struct text_builder transfer_builder = {{"COMMUNICATION_TASK_INFO"}, build_transfers};
