/* A table that grows to a size not known beforehand, without the copies that growing in an arena leaves behind. */
#pragma once

#include "base/table.h"

/* Takes an empty table that has all its columns. Its cells are freed with its arena. Add rows only with GROWING_ADD,
 * and columns only to a table_select of it. */
struct table *growing_start(struct table *table);
void growing_make_room(struct table *table);

/* One cell for each column. */
static inline void growing_add(struct table *table, const union cell *cells, size_t count)
{
    if (table->row_count == table->row_capacity)
        growing_make_room(table);
    size_t row = table->row_count++;
    for (size_t i = 0; i < count; i++)
        table->columns[i].cells[row] = cells[i];
}

#define GROWING_ADD(table, ...) growing_add(table, (union cell[]){__VA_ARGS__}, COUNT_OF(((union cell[]){__VA_ARGS__})))
