#include "output/json.h"

#include <stdlib.h>

#include "base/quote.h"

json_t *json_of_string(struct arena *arena, const char *string)
{
    return string ? json_string(utf8_clean(arena, string, false)) : json_null();
}

json_t *json_of_strings(struct arena *arena, const char *const *strings, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_of_string(arena, strings[i]));
    return array;
}

json_t *json_of_cell(struct arena *arena, enum column_type type, union cell cell)
{
    if (cell_is_null(type, cell) || (type == COLUMN_REAL && isinf(cell.r)))
        return json_null();
    return type == COLUMN_INT    ? json_integer(cell.i)
           : type == COLUMN_REAL ? json_real(cell.r)
                                 : json_of_string(arena, cell.t->chars);
}

json_t *json_of_table(struct arena *arena, const struct table *table)
{
    json_t *rows = json_array();
    for (size_t row = 0; row < table->row_count; row++) {
        json_t *object = json_object();
        for (const struct column *column = table->columns; column < table->columns + table->column_count; column++)
            json_object_set_new(object, column->name, json_of_cell(arena, column->type, column->cells[row]));
        json_array_append_new(rows, object);
    }
    return rows;
}

const char *json_finish(struct arena *arena, json_t *json, size_t flags)
{
    char *dumped = json ? json_dumps(json, flags) : NULL;
    if (!dumped)
        fatal("cannot build the JSON output");
    const char *text = arena_printf(arena, "%s\n", dumped);
    free(dumped);
    json_decref(json);
    return text;
}
