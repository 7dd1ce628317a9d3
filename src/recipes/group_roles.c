#include "recipes/group_roles.h"

#include <jansson.h>

#include "base/buffer.h"
#include "base/select.h"

const struct need GROUP_ROLES = {"META_DATA", "name:text, value:text", .optional = true};

static const char COLUMNS[] = "GroupName:text, role:text, members:text, size, place";

static const struct text *list_members(struct arena *arena, const json_t *ranks)
{
    struct buffer list = {.arena = arena};
    for (size_t i = 0; i < json_array_size(ranks); i++) {
        if (!json_is_integer(json_array_get(ranks, i)))
            return NULL;
        buffer_printf(&list, "%s%lld", i ? "," : "", json_integer_value(json_array_get(ranks, i)));
    }
    return list.size ? text_new(arena, list.bytes, list.size) : NULL;
}

struct table *group_roles_parse(struct arena *arena, const char *json, size_t size)
{
    json_t *groups = json_loadb(json, size, 0, NULL), *group;
    struct table *table = json_is_object(groups) ? table_new(arena, "groups", COLUMNS) : NULL;
    const char *name;
    json_object_foreach(groups, name, group)
    {
        const char *role = json_string_value(json_object_get(group, "group_name"));
        const json_t *ranks = json_object_get(group, "global_ranks"), *place = json_object_get(group, "group_rank");
        const struct text *members = list_members(arena, ranks);
        TABLE_APPEND(table, TEXT(text_of(arena, name)), TEXT(role ? text_of(arena, role) : NULL), TEXT(members),
                     INT(members ? (int64_t)json_array_size(ranks) : NULL_INT),
                     INT(json_is_integer(place) ? json_integer_value(place) : NULL_INT));
    }
    json_decref(groups);
    return table;
}

struct table *group_roles_read(struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    const struct table *facts = map_read(mapper, &GROUP_ROLES);
    if (!facts)
        return NULL;
    facts = table_drop_nulls(arena, table_where(arena, facts, "name", text_is, "parallel_group_info"), "value");
    const struct text *json = facts->row_count ? table_texts(facts, "value")[0] : NULL;
    struct table *groups = json ? group_roles_parse(arena, json->chars, json->size) : NULL;
    if (json && !groups)
        map_note(mapper, "parallel_group_info in META_DATA is not a JSON object, and is ignored");
    return groups ? groups : table_new(arena, "groups", COLUMNS);
}
