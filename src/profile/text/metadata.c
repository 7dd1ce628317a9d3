/* META_DATA from profiler_metadata.json: a row for each member, with its value as JSON unless it is a string. */
#include <jansson.h>
#include <stdlib.h>

#include "profile/text/builder.h"
#include "profile/text/input.h"

static json_t *load(struct reading *reading, const char *path, struct error *error)
{
    struct input *input = input_open(reading, path, error);
    if (!input)
        return NULL;
    while (input_more(input))
        continue;
    json_error_t problem;
    json_t *root = json_loadb(input->at, (size_t)(input->end - input->at), JSON_DECODE_ANY, &problem);
    if (!root)
        input_fail(input, "it is not JSON at line %d: %s", problem.line, problem.text);
    else if (!json_is_object(root))
        input_fail(input, "it is not a JSON object");
    input_close(input);
    if (!input->failure)
        return root;
    *error = *input->failure;
    json_decref(root);
    return NULL;
}

static bool build(struct text_profile *profile, struct error *error)
{
    struct arena *arena = profile->reading->arena;
    const char *path = text_path(profile, TEXT_METADATA, error), *name;
    json_t *root = path ? load(profile->reading, path, error) : NULL, *value;
    if (!root)
        return false;
    struct table *table = table_new(arena, "META_DATA", "name:text, value:text");
    json_object_foreach(root, name, value)
    {
        char *json = json_is_string(value) ? NULL : json_dumps(value, JSON_ENCODE_ANY);
        const char *chars = json ? json : json_string_value(value);
        TABLE_APPEND(table, TEXT(text_of(arena, name)), TEXT(chars ? text_of(arena, chars) : NULL));
        free(json);
    }
    json_decref(root);
    text_put(profile, table->name, table);
    return true;
}

const struct text_builder metadata_builder = {{"META_DATA"}, build};
