#include "recipes/group_roles.h"

#include "base/select.h"
#include "profile/text/json_stream.h"

const struct need GROUP_ROLES = {"META_DATA", "name:text, value:text", .optional = true};

static const char COLUMNS[] = "GroupName:text, role:text, ranks:text, place";

/* Every rank lists every member of the whole job, so a list stays text until it is wanted. */
static void read_group(struct json_stream *json, const struct text *name, struct table *groups)
{
    struct arena *arena = groups->arena;
    const struct text *role = text_of(arena, ""), *ranks = role;
    int64_t place = NULL_INT;
    for (struct scalar key; json_key(json, &key);) {
        if (scalar_is(key, "group_name")) {
            struct scalar value = json_scalar(json);
            role = text_new(arena, value.chars, value.size);
        } else if (scalar_is(key, "global_ranks")) {
            struct scalar value = json_verbatim(json);
            ranks = text_new(arena, value.chars, value.size);
        } else if (scalar_is(key, "group_rank")) {
            place = scalar_int(json_scalar(json));
        }
    }
    TABLE_APPEND(groups, TEXT(name), TEXT(role), TEXT(ranks), INT(place));
}

static struct json_stream *stream_of(struct arena *arena, const char *name, const struct text *text)
{
    struct reading *reading = ARENA_NEW(arena, struct reading);
    reading->arena = arena;
    return json_stream_of_text(reading, name, text->chars, text->size);
}

struct table *group_roles_parse(struct arena *arena, const struct text *json, struct error *error)
{
    struct table *groups = table_new(arena, "groups", COLUMNS);
    struct json_stream *stream = stream_of(arena, "parallel_group_info", json);
    bool is_object = json_enter(stream, '{') || json_unexpected(stream, "an object");
    for (struct scalar key; is_object && json_key(stream, &key);) {
        const struct text *name = text_new(arena, key.chars, key.size);
        if (json_enter(stream, '{'))
            read_group(stream, name, groups);
    }
    return json_stream_finish(stream, error) ? groups : NULL;
}

struct table *group_roles_of(struct mapper *mapper, const struct text *json)
{
    struct error error;
    struct table *groups = json ? group_roles_parse(mapper->arena, json, &error) : NULL;
    if (json && !groups)
        map_note(mapper, "the groups in its metadata were not used: %s", error.message);
    return groups ? groups : table_new(mapper->arena, "groups", COLUMNS);
}

struct table *group_roles_read(struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    const struct table *facts = map_read(mapper, &GROUP_ROLES);
    if (!facts)
        return NULL;
    facts = table_drop_nulls(arena, table_where(arena, facts, "name", text_is, "parallel_group_info"), "value");
    return group_roles_of(mapper, facts->row_count ? table_texts(facts, "value")[0] : NULL);
}

struct table *group_roles_members(struct arena *arena, const struct text *ranks)
{
    struct table *members = table_new(arena, "members", "rank");
    struct json_stream *json = stream_of(arena, "global_ranks", ranks);
    for (bool is_list = json_enter(json, '['); is_list && json_item(json);) {
        int64_t rank = scalar_int(json_scalar(json));
        if (rank >= 0 && rank <= INT32_MAX)
            TABLE_APPEND(members, INT(rank));
    }
    return members;
}
