#include "recipes/communication/declared_groups.h"

#include <inttypes.h>

#include "base/group.h"
#include "base/select.h"
#include "recipes/communication/analyzer.h"
#include "recipes/group_id.h"
#include "recipes/group_roles.h"

bool map_declared_groups(struct mapper *mapper)
{
    const struct text *json;
    if (!metadata_read(mapper, "parallel_group_info", &json))
        return false;
    map_emit(mapper, "declared",
             table_select(mapper->arena, group_roles_of(mapper, json), "group_id=GroupName, pg_name=role, ranks"));
    return true;
}

struct table *reduce_declared_groups(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    struct table *members = table_new(arena, "members", "group_name:text, group_id:text, pg_name:text, member, rank");
    const struct table *groups = reduce_gather(reducer, "declared");
    if (!groups)
        return members;
    groups = table_distinct(arena, groups, "group_id");
    for (size_t row = 0; row < groups->row_count; row++) {
        const struct text *id = table_texts(groups, "group_id")[row], *kind = table_texts(groups, "pg_name")[row],
                          *hash = text_printf(arena, "%" PRIu64, group_hash(id));
        const struct table *listed = group_roles_members(arena, table_texts(groups, "ranks")[row]);
        struct rank_set ranks = rank_set_of(arena, table_ints(listed, "rank"), listed->row_count);
        for (size_t member = 0; member < ranks.count; member++)
            TABLE_APPEND(members, TEXT(hash), TEXT(id), TEXT(kind), INT(member), INT(ranks.items[member]));
        if (!ranks.count)
            TABLE_APPEND(members, TEXT(hash), TEXT(id), TEXT(kind), INT(NULL_INT), INT(NULL_INT));
    }
    return members;
}
