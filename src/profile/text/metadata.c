/* META_DATA from profiler_metadata.json: a row for each member, with its value as JSON unless it is a string. Every
 * rank's file lists all the ranks of the job, so the values are copied as they stand, and not built. */
#include "profile/text/builder.h"
#include "profile/text/json_stream.h"

static bool build(struct text_profile *profile, struct error *error)
{
    struct arena *arena = profile->reading->arena;
    const char *path = text_path(profile, TEXT_METADATA, error);
    struct json_stream *json = path ? json_stream_open(profile->reading, path, error) : NULL;
    if (!json)
        return false;
    while (input_more(json->input))
        continue;
    struct table *table = table_new(arena, "META_DATA", "name:text, value:text");
    bool is_object = json_enter(json, '{') || json_unexpected(json, "an object");
    for (struct scalar key; is_object && json_key(json, &key);) {
        const struct text *name = text_new(arena, key.chars, key.size);
        struct scalar value = json_peek(json) == '"' ? json_scalar(json) : json_verbatim(json);
        TABLE_APPEND(table, TEXT(name), TEXT(text_new(arena, value.chars, value.size)));
    }
    if (!json_stream_finish(json, error))
        return false;
    text_put(profile, table->name, table);
    return true;
}

const struct text_builder metadata_builder = {{"META_DATA"}, build};
