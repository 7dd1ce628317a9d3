/* Our values as jansson's. */
#pragma once

#include <jansson.h>

#include "base/table.h"

/* null for NULL. Bytes that are not UTF-8 are replaced. */
json_t *json_of_string(struct arena *arena, const char *string);
json_t *json_of_strings(struct arena *arena, const char *const *strings, size_t count);
json_t *json_of_cell(struct arena *arena, enum column_type type, union cell cell);
/* An array with an object for each row. */
json_t *json_of_table(struct arena *arena, const struct table *table);
/* The text with a newline after it. Takes the reference. */
const char *json_finish(struct arena *arena, json_t *json, size_t flags);
