/* A JSON file that a person wrote: each value knows its line and its key, so that a mistake can name both. */
#pragma once

#include <jansson.h>

#include "base/arena.h"

struct json_node {
    const json_t *value;
    const struct json_node *parent; /* NULL for the root */
    const char *name;               /* NULL for the root and for an array's item */
    size_t line;
    struct json_node *items; /* an object's members or an array's items, as written */
    size_t count;
};

/* NULL, with a usage error that names the line, if it is not JSON or repeats a key. The error quotes none of the text,
 * which may hold secrets. */
const struct json_node *json_node_parse(struct arena *arena, const char *text, size_t size, struct error *error);
/* NULL if `object` is NULL or has no such member. */
const struct json_node *json_node_find(const struct json_node *object, const char *name);
/* A usage error that starts like "line 7: jobs[0].modes: ". Returns false. */
bool json_node_fail(const struct json_node *node, struct error *error, const char *format, ...) PRINTF_LIKE(3);
