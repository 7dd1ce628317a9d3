#include "recipes/meetings.h"

#include "base/group.h"
#include "base/join.h"
#include "base/ranks.h"
#include "base/select.h"
#include "base/sort.h"

const struct need MEETING_TASKS = {"COMMUNICATION_TASK_INFO", "opId, srcRank, dstRank", .optional = true};

enum operator_kind operator_kind_of(const struct text *name)
{
    const char *kind = text_chars(name);
    if (!strncasecmp(kind, "hcom_", 5))
        kind += 5;
    else if (!strncasecmp(kind, "hccl", 4))
        kind += 4;
    switch (*kind | 0x20) { /* most names are settled by their first letter */
    case 's':
        return strncasecmp(kind, "send", 4) ? OPERATOR_COLLECTIVE : OPERATOR_SEND;
    case 'r':
        return strncasecmp(kind, "rec", 3) ? OPERATOR_COLLECTIVE : OPERATOR_RECEIVE;
    case 'b':
        return strncasecmp(kind, "batchSendRecv", 13) ? OPERATOR_COLLECTIVE : OPERATOR_BATCH;
    default:
        return OPERATOR_COLLECTIVE;
    }
}

/* Adds `own` and `other`, places in the group, for groups of two. That spares most ranks reading their tasks. */
static bool place_by_group(struct mapper *mapper, struct table *transfers)
{
    struct arena *arena = mapper->arena;
    const struct table *groups = group_roles_read(mapper);
    if (!groups)
        return false;
    groups = table_between(arena, table_join(arena, groups, transfers, "GroupName", JOIN_SEMI), "place", 0, 1);
    bool *is_pair = ARENA_ARRAY(arena, bool, groups->row_count);
    for (size_t row = 0; row < groups->row_count; row++)
        is_pair[row] = group_roles_members(arena, table_texts(groups, "ranks")[row])->row_count == 2;
    groups = table_filter(arena, groups, is_pair);
    const uint32_t *group = table_lookup(arena, transfers, groups, "GroupName");
    const int64_t *places = table_ints(groups, "place");
    int64_t *own = table_add_ints(transfers, "own"), *other = table_add_ints(transfers, "other");
    for (size_t row = 0; row < transfers->row_count; row++) {
        if (group[row] != NO_ROW) {
            own[row] = places[group[row]];
            other[row] = 1 - own[row];
        }
    }
    return true;
}

/* Fills in the rest. A task's srcRank is this rank's place and its dstRank the other's, whichever way the data goes. */
static bool place_by_tasks(struct mapper *mapper, struct table *transfers)
{
    struct arena *arena = mapper->arena;
    if (table_drop_nulls(arena, transfers, "own")->row_count == transfers->row_count)
        return true;
    const struct table *tasks = map_read(mapper, &MEETING_TASKS);
    if (!tasks)
        return false;
    const uint32_t *transfer = table_lookup(arena, tasks, transfers, "opId");
    const int64_t *local = table_ints(tasks, "srcRank"), *remote = table_ints(tasks, "dstRank");
    int64_t *own = table_ints(transfers, "own"), *other = table_ints(transfers, "other");
    for (size_t row = 0; row < tasks->row_count; row++) {
        if (transfer[row] != NO_ROW && own[transfer[row]] == NULL_INT && local[row] != remote[row] &&
            (uint64_t)local[row] < MOST_RANKS_LISTED && (uint64_t)remote[row] < MOST_RANKS_LISTED) {
            own[transfer[row]] = local[row];
            other[transfer[row]] = remote[row];
        }
    }
    return true;
}

bool meetings_name(struct mapper *mapper, struct table *operators)
{
    struct arena *arena = mapper->arena;
    const struct text **names = table_texts(operators, "OpName"), **meetings = table_add_texts(operators, "meeting");
    int64_t *kinds = table_add_ints(operators, "kind");
    struct table *numbered = table_select(arena, operators, "GroupName, kind, startNs, opId");
    int64_t *numbers = table_add_ints(numbered, "row");
    for (size_t row = 0; row < operators->row_count; row++) {
        numbers[row] = (int64_t)row;
        kinds[row] = operator_kind_of(names[row]);
        meetings[row] = kinds[row] == OPERATOR_COLLECTIVE ? names[row] : NULL;
    }
    struct table *transfers =
        table_sort(arena, table_between(arena, numbered, "kind", OPERATOR_SEND, OPERATOR_RECEIVE), "startNs");
    if (!transfers->row_count)
        return true;
    if (!place_by_group(mapper, transfers) || !place_by_tasks(mapper, transfers))
        return false;

    /* The name holds the route's total, since counting is no guide when one side recorded more than the other. */
    transfers = table_drop_nulls(arena, transfers, "own");
    struct groups routes = groups_find(arena, transfers, "GroupName, kind, own, other");
    const int64_t *rows = table_ints(transfers, "row"), *own = table_ints(transfers, "own"),
                  *other = table_ints(transfers, "other");
    uint32_t *seen = ARENA_ZEROS(arena, uint32_t, routes.count);
    for (size_t i = 0; i < transfers->row_count; i++) {
        bool sends = kinds[rows[i]] == OPERATOR_SEND;
        uint32_t route = routes.of_row[i];
        meetings[rows[i]] = text_printf(arena, "%d>%d %u/%u", (int)(sends ? own[i] : other[i]),
                                        (int)(sends ? other[i] : own[i]), seen[route]++, routes.sizes[route]);
    }
    return true;
}
