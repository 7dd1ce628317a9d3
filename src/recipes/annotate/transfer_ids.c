#include "recipes/annotate/transfer_ids.h"

#include <inttypes.h>

#include "base/aggregate.h"
#include "base/join.h"
#include "base/select.h"
#include "base/sort.h"

static const struct need OPERATORS = {
    "COMMUNICATION_OP", "opId, connectionId, OpName=opName:text, GroupName=groupName:text, startNs, durationNs",
    .optional = true};
static const struct need TASKS = {"COMMUNICATION_TASK_INFO",
                                  "opId, GroupName=groupName:text, taskType:text, srcRank, dstRank", .optional = true};
static const struct need LAUNCHES = {"CANN_API", "connectionId, startNs", .optional = true};

bool is_transfer_name(const struct text *name, const char *unused)
{
    static const char *const STARTS[] = {"hcom_send_", "hcom_Send_",    "hcom_recv_",
                                         "hcom_Recv_", "hcom_receive_", "hcom_Receive_"};
    (void)unused;
    if (!name || name->size < 8 || name->chars[6] != 'e') /* most names end here */
        return false;
    const char *at = NULL;
    for (size_t i = 0; i < COUNT_OF(STARTS) && !at; i++)
        at = text_starts_with(name, STARTS[i]) ? name->chars + strlen(STARTS[i]) : NULL;
    for (int number = 0; at && number < 3; number++) {
        size_t digits = *at == '_' ? strspn(at + 1, "0123456789") : 0;
        at = digits ? at + 1 + digits : NULL;
    }
    return at && at == name->chars + name->size;
}

/* The tasks by which the two ends signal each other are those that name the peer. */
static bool is_signal(const struct text *type, const char *unused)
{
    (void)unused;
    return text_is(type, "Notify_Record") || text_is(type, "Notify_Wait");
}

static const struct table *launched_in_step(struct mapper *mapper, const struct table *operators)
{
    struct interval step;
    const struct table *launches;
    if (mapper->job->step_id == EVERY_STEP)
        return operators;
    if (!map_step(mapper, &step) || !(launches = map_read(mapper, &LAUNCHES)))
        return NULL;
    launches = table_between(mapper->arena, launches, "startNs", step.start_ns, step.end_ns);
    return table_join(mapper->arena, operators, launches, "connectionId", JOIN_SEMI);
}

/* One row for each name, in the order of time. */
static struct table *find_ends(struct mapper *mapper, const struct table *transfers, const struct table *tasks)
{
    struct arena *arena = mapper->arena;
    tasks = table_join(arena, tasks, transfers, "opId", JOIN_SEMI);
    tasks = table_drop_nulls(arena, table_where(arena, tasks, "taskType", is_signal, NULL), "srcRank, dstRank");
    struct table *ends = table_aggregate(
        arena, table_join(arena, transfers, tasks, "opId, GroupName", JOIN_INNER), "OpName",
        "GroupName=first(GroupName), startNs=first(startNs), durationNs=first(durationNs), SrcRank=min(srcRank), "
        "DstRank=min(dstRank), lastSrc=max(srcRank), lastDst=max(dstRank)");
    int64_t *src = table_ints(ends, "SrcRank"), *dst = table_ints(ends, "DstRank");
    const int64_t *last_src = table_ints(ends, "lastSrc"), *last_dst = table_ints(ends, "lastDst");
    const struct text **names = table_texts(ends, "OpName");
    int64_t *is_receive = table_add_ints(ends, "isReceive");
    bool *is_clear = ARENA_ARRAY(arena, bool, ends->row_count);
    for (size_t row = 0; row < ends->row_count; row++) {
        is_clear[row] = src[row] == last_src[row] && dst[row] == last_dst[row];
        is_receive[row] = !text_contains(names[row], "end_");
        if (is_receive[row]) { /* a task's source is always the rank that runs it */
            src[row] = last_dst[row];
            dst[row] = last_src[row];
        }
    }
    ends = table_sort(arena, table_filter(arena, ends, is_clear), "startNs, OpName");
    if (ends->row_count && ends->row_count < transfers->row_count)
        map_note(mapper, "some sends or receives have no id of their own: their tasks do not name exactly one peer");
    return ends;
}

struct table *add_transfer_ids(struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    const struct table *operators = map_read(mapper, &OPERATORS), *transfers, *tasks;
    if (!operators ||
        !(transfers = launched_in_step(mapper, table_where(arena, operators, "OpName", is_transfer_name, NULL))) ||
        !(tasks = map_read(mapper, &TASKS)))
        return NULL;
    struct table *ends = find_ends(mapper, transfers, tasks);
    struct groups routes = groups_find(arena, ends, "SrcRank, DstRank");
    uint32_t *seen = ARENA_ZEROS(arena, uint32_t, routes.count);
    const int64_t *src = table_ints(ends, "SrcRank"), *dst = table_ints(ends, "DstRank");
    const struct text **names = table_texts(ends, "OpName"), **ids = table_add_texts(ends, "opConnectionId");
    for (size_t row = 0; row < ends->row_count; row++) {
        const char *group = strstr(names[row]->chars, "__") + 2;
        ids[row] = text_printf(arena, "%.*s_%" PRId64 "_%" PRId64 "_%" PRIu32, (int)strcspn(group, "_"), group,
                               src[row], dst[row], seen[routes.of_row[row]]++);
    }
    if (ends->row_count)
        map_edit(mapper,
                 (struct edit){EDIT_COLUMN, OPERATORS.table,
                               table_take(arena, table_select(arena, ends, "opConnectionId"),
                                          table_lookup(arena, operators, ends, "OpName"), operators->row_count)});
    return ends;
}
