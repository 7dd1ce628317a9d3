#include "coordinator/nightly/config_keys.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/names.h"

enum { LONGEST_NAME = 100 };

/* It becomes a folder's name, and part of a link. */
static bool is_name(const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at < 0x80 && !isalnum(*at) && !strchr("._-", *at))
            return false;
    return *text && *text != '.' && *text != '-' && strlen(text) <= LONGEST_NAME;
}

static const char *unmet_choice(struct arena *arena, const char *const *choices, const char *text)
{
    struct buffer list = {.arena = arena};
    for (const char *const *choice = choices; *choice; choice++) {
        if (!strcmp(*choice, text))
            return NULL;
        buffer_printf(&list, "%s\"%s\"", choice == choices ? "" : choice[1] ? ", " : " or ", *choice);
    }
    return buffer_string(&list);
}

static bool is_filled(const json_t *value)
{
    return json_string_length(value) > 0;
}

/* What the key takes, if `node` is not that. */
static const char *unmet_form(struct arena *arena, const struct config_key *key, const struct json_node *node)
{
    const json_t *value = node->value;
    const char *text = is_filled(value) ? json_string_value(value) : "";
    double number = json_is_number(value) ? json_number_value(value) : NAN;
    bool is_within = number >= key->least && number <= key->most;
    switch (key->kind) {
    case KEY_TEXT:
        return *text ? NULL : "text in double quotes, and not empty";
    case KEY_NAME:
        return is_name(text) ? NULL : "a name of at most 100 bytes: a letter or digit, then those and . _ -";
    case KEY_CHOICE:
        return unmet_choice(arena, key->choices, text);
    case KEY_WHOLE:
    case KEY_NUMBER:
        if (is_within && (key->kind == KEY_NUMBER || number == floor(number)))
            return NULL;
        if (key->least == key->most)
            return arena_printf(arena, "the number %.10g", key->least);
        return arena_printf(arena, "a %snumber from %.10g to %.10g", key->kind == KEY_WHOLE ? "whole " : "", key->least,
                            key->most);
    case KEY_LIST:
        return json_is_array(value) ? NULL : "a list: [...]";
    case KEY_OBJECT:
        return json_is_object(value) ? NULL : "an object: {...}";
    default:
        return *text || (node->count == 1 &&
                         (is_filled(json_object_get(value, "env")) || is_filled(json_object_get(value, "file"))))
                   ? NULL
                   : "text, {\"env\": \"VARIABLE\"} or {\"file\": \"PATH\"}";
    }
}

static bool unknown_key(struct arena *arena, const struct json_node *node, const struct config_key *keys,
                        struct error *error)
{
    const char **names = NULL;
    size_t count = 0;
    struct buffer list = {.arena = arena};
    for (const struct config_key *key = keys; key->name; key++) {
        buffer_printf(&list, "%s%s", count ? ", " : "", key->name);
        ARENA_PUSH(arena, names, count, key->name);
    }
    const char *nearest = names_nearest(node->name, names, count);
    return nearest ? json_node_fail(node, error, "there is no such key (did you mean %s?)", nearest)
                   : json_node_fail(node, error, "there is no such key; here are %s", buffer_string(&list));
}

bool config_check_keys(struct arena *arena, const struct json_node *object, const struct config_key *keys,
                       struct error *error)
{
    if (!json_is_object(object->value))
        return json_node_fail(object, error, "expected an object: {...}");
    for (const struct json_node *node = object->items; node < object->items + object->count; node++) {
        const struct config_key *key = keys;
        while (key->name && strcmp(key->name, node->name) != 0)
            key++;
        if (!key->name && strcmp(node->name, "comment") != 0)
            return unknown_key(arena, node, keys, error);
        const char *form = key->name ? unmet_form(arena, key, node) : NULL;
        if (form)
            return json_node_fail(node, error, "takes %s", form);
    }
    for (const struct config_key *key = keys; key->name; key++)
        if (key->is_required && !json_node_find(object, key->name))
            return json_node_fail(object, error, "the key \"%s\" is missing", key->name);
    return true;
}

const char *config_text(const struct json_node *object, const char *name, const char *fallback)
{
    const char *text = json_string_value(json_object_get(object->value, name));
    return text ? text : fallback;
}

double config_number(const struct json_node *object, const char *name, double fallback)
{
    const json_t *value = json_object_get(object->value, name);
    return value ? json_number_value(value) : fallback;
}

const char *config_path(struct arena *arena, const struct json_node *object, const char *name, const char *folder)
{
    const char *path = config_text(object, name, NULL), *home = getenv("HOME");
    if (path && home && path[0] == '~' && (!path[1] || path[1] == '/'))
        return arena_printf(arena, "%s%s", home, path + 1);
    return !path || *path == '/' ? path : path_join(arena, folder, path);
}
