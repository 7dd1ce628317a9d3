#include "base/json_node.h"

#include <string.h>

#include "base/buffer.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* jansson keeps no positions, but it keeps members in order. So the text, known by then to be valid, is passed over
 * token by token beside the values. */
struct cursor {
    const char *at;
    size_t line;
};

/* Returns the line of the next key, scalar or opening bracket, and moves past it. */
static size_t pass_token(struct cursor *cursor)
{
    for (; strchr(" \t\r\n,:]}", *cursor->at); cursor->at++)
        cursor->line += *cursor->at == '\n';
    char first = *cursor->at++;
    if (first == '"') {
        while (*cursor->at != '"')
            cursor->at += *cursor->at == '\\' ? 2 : 1;
        cursor->at++;
    } else if (first != '{' && first != '[') {
        cursor->at += strcspn(cursor->at, " \t\r\n,]}");
    }
    return cursor->line;
}

static void place(struct arena *arena, struct json_node *node, json_t *value, struct cursor *cursor)
{
    node->value = value;
    node->line = pass_token(cursor);
    if (node->name)
        pass_token(cursor);
    node->count = json_is_object(value) ? json_object_size(value) : json_array_size(value);
    node->items = ARENA_ZEROS(arena, struct json_node, node->count);
    void *member = json_object_iter(value);
    for (size_t i = 0; i < node->count; i++, member = json_object_iter_next(value, member)) {
        node->items[i] = (struct json_node){.parent = node, .name = json_object_iter_key(member)};
        place(arena, &node->items[i], member ? json_object_iter_value(member) : json_array_get(value, i), cursor);
    }
}

static void release(void *json)
{
    json_decref(json);
}

static void explain(const char *text, const json_error_t *problem, struct error *error)
{
    size_t position = (size_t)MAX_OF(problem->position, 1);
    const char *quoted = strstr(problem->text, " near "), *last = text + position - 1, *hint = "";
    size_t size = quoted ? (size_t)(quoted - problem->text) : strlen(problem->text);
    if (json_error_code(problem) == json_error_duplicate_key)
        size = strlen(problem->text); /* a key is no secret */
    else if (json_error_code(problem) == json_error_invalid_utf8)
        hint = " (save the file as UTF-8)";
    else if (json_error_code(problem) == json_error_premature_end_of_input)
        hint = " (the file ends too soon)";
    else if (*last == '#' || *last == '/')
        hint = " (JSON has no comments)";
    else if (*last == '}' || *last == ']')
        hint = " (is there a comma too many?)";
    error_set_kind(error, ERROR_USAGE, "line %d: not valid JSON at column %d: %.*s%s", MAX_OF(problem->line, 1),
                   problem->column, (int)size, problem->text, hint);
}

const struct json_node *json_node_parse(struct arena *arena, const char *text, size_t size, struct error *error)
{
    size_t skipped = size >= 3 && !memcmp(text, BYTE_ORDER_MARK, 3) ? 3 : 0;
    const char *nul = memchr(text, '\0', size);
    if (nul) {
        size_t line = 1;
        for (const char *at = text; at < nul; at++)
            line += *at == '\n';
        error_set_kind(error, ERROR_USAGE, "line %zu: not valid JSON: a NUL byte (save the file as UTF-8)", line);
        return NULL;
    }
    text = arena_strndup(arena, text + skipped, size - skipped);
    json_error_t problem;
    json_t *json = json_loads(text, JSON_REJECT_DUPLICATES, &problem);
    if (!json) {
        explain(text, &problem, error);
        return NULL;
    }
    arena_defer(arena, release, json);
    struct json_node *root = ARENA_NEW(arena, struct json_node);
    place(arena, root, json, &(struct cursor){text, 1});
    return root;
}

const struct json_node *json_node_find(const struct json_node *object, const char *name)
{
    for (size_t i = 0; object && i < object->count; i++)
        if (object->items[i].name && !strcmp(object->items[i].name, name))
            return &object->items[i];
    return NULL;
}

static void add_key(struct buffer *key, const struct json_node *node)
{
    if (!node->parent)
        return;
    add_key(key, node->parent);
    if (node->name)
        buffer_printf(key, "%s%.100s", key->size ? "." : "", node->name);
    else
        buffer_printf(key, "[%zu]", (size_t)(node - node->parent->items));
}

bool json_node_fail(const struct json_node *node, struct error *error, const char *format, ...)
{
    struct arena *arena = arena_create();
    struct buffer key = {.arena = arena};
    add_key(&key, node);
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    error_set_kind(error, ERROR_USAGE, "line %zu: %s%s%s", node->line, buffer_string(&key), key.size ? ": " : "",
                   message);
    arena_destroy(arena);
    return false;
}
