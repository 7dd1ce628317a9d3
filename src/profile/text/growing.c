#include "profile/text/growing.h"

#include <stdlib.h>

static void release(void *resource)
{
    const struct table *table = resource;
    for (size_t i = 0; i < table->column_count; i++)
        free(table->columns[i].cells);
}

struct table *growing_start(struct table *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        table->columns[i].cells = NULL;
    table->row_capacity = 0;
    growing_make_room(table);
    arena_defer(table->arena, release, table);
    return table;
}

void growing_make_room(struct table *table)
{
    enum { FIRST_ROWS = 256 };
    if (table->row_capacity > UINT32_MAX / 2)
        fatal("table %s has over two billion rows", table->name);
    table->row_capacity = MAX_OF(2 * table->row_capacity, (size_t)FIRST_ROWS);
    for (size_t i = 0; i < table->column_count; i++)
        table->columns[i].cells = heap_resize(table->columns[i].cells, table->row_capacity, sizeof(union cell));
}
