#include "profile/text/operator_walk.h"

#include <strings.h>

static void walk_operators(struct operator_walk *walk, operator_reader *read, void *context)
{
    for (struct scalar key; json_key(walk->json, &key);) {
        if (key.size >= strlen("total") && !strncasecmp(key.chars, "total", strlen("total")))
            continue;
        const char *mark = memrchr(key.chars, '@', key.size), *end = key.chars + key.size;
        walk->name = text_intern(walk->pool, key.chars, (size_t)((mark ? mark : end) - key.chars));
        walk->group = text_intern(walk->pool, mark ? mark + 1 : end, mark ? (size_t)(end - mark - 1) : 0);
        if (json_enter(walk->json, '{'))
            read(walk, context);
    }
}

static void walk_steps(struct operator_walk *walk, operator_reader *read, void *context)
{
    for (struct scalar key; json_key(walk->json, &key);) {
        walk->step = scalar_text(walk->pool, key);
        if (!json_enter(walk->json, '{'))
            continue;
        while (json_key(walk->json, &key)) {
            walk->type = scalar_text(walk->pool, key);
            if ((text_is(walk->type, "p2p") || text_is(walk->type, "collective")) && json_enter(walk->json, '{'))
                walk_operators(walk, read, context);
        }
    }
}

bool operators_walk(struct text_profile *profile, enum text_kind kind, operator_reader *read, void *context,
                    struct error *error)
{
    const char *path = text_path(profile, kind, error);
    struct operator_walk walk = {path ? json_stream_open(profile->reading, path, error) : NULL,
                                 text_pool_create(profile->reading->arena)};
    if (!walk.json)
        return false;
    if (!json_enter(walk.json, '{'))
        json_unexpected(walk.json, "an object");
    else if (profile->location->layout == LAYOUT_MSPROF)
        walk_operators(&walk, read, context);
    else
        walk_steps(&walk, read, context);
    return json_stream_finish(walk.json, error);
}
