#include "recipes/communication/declared_groups.h"

#include <inttypes.h>

#include "base/group.h"
#include "profile/text/json_stream.h"
#include "recipes/communication/analyzer.h"
#include "recipes/group_id.h"

#define DECLARED "group_id:text, pg_name:text, ranks:text"

/* Every rank lists every member of the whole job, so the lists stay text until the copies are gone. */
static void read_group(struct json_stream *json, const struct text *id, struct table *groups)
{
    struct arena *arena = groups->arena;
    const struct text *name = text_of(arena, ""), *ranks = name;
    for (struct scalar key; json_key(json, &key);) {
        if (scalar_is(key, "group_name")) {
            struct scalar value = json_scalar(json);
            name = text_new(arena, value.chars, value.size);
        } else if (scalar_is(key, "global_ranks")) {
            struct scalar value = json_verbatim(json);
            ranks = text_new(arena, value.chars, value.size);
        }
    }
    TABLE_APPEND(groups, TEXT(id), TEXT(name), TEXT(ranks));
}

bool map_declared_groups(struct mapper *mapper)
{
    const struct text *text;
    if (!metadata_read(mapper, "parallel_group_info", &text))
        return false;
    if (!text)
        return true;
    struct table *groups = table_new(mapper->arena, "declared", DECLARED);
    struct json_stream *json = json_stream_of_text(mapper->reading, "parallel_group_info", text->chars, text->size);
    bool is_object = json_enter(json, '{') || json_unexpected(json, "an object");
    for (struct scalar key; is_object && json_key(json, &key);) {
        const struct text *id = text_new(mapper->arena, key.chars, key.size);
        if (json_enter(json, '{'))
            read_group(json, id, groups);
    }
    struct error error;
    if (json_stream_finish(json, &error))
        map_emit(mapper, "declared", groups);
    else
        map_note(mapper, "the groups in its metadata were not used: %s", error.message);
    return true;
}

static struct rank_set parse_ranks(struct arena *arena, const struct text *list)
{
    struct rank_set ranks = {0};
    struct reading reading = {arena};
    struct json_stream *json = json_stream_of_text(&reading, "global_ranks", list->chars, list->size);
    for (bool is_list = json_enter(json, '['); is_list && json_item(json);) {
        int64_t rank = scalar_int(json_scalar(json));
        if (rank >= 0 && rank <= INT32_MAX)
            ARENA_PUSH(arena, ranks.items, ranks.count, rank);
    }
    return rank_set_of(arena, ranks.items, ranks.count);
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
        struct rank_set ranks = parse_ranks(arena, table_texts(groups, "ranks")[row]);
        for (size_t member = 0; member < ranks.count; member++)
            TABLE_APPEND(members, TEXT(hash), TEXT(id), TEXT(kind), INT(member), INT(ranks.items[member]));
        if (!ranks.count)
            TABLE_APPEND(members, TEXT(hash), TEXT(id), TEXT(kind), INT(NULL_INT), INT(NULL_INT));
    }
    return members;
}
