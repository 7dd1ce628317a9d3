/* Finding the rows that share a key. Null is a key like any other: drop such rows first where pandas would. */
#pragma once

#include "base/table.h"

/* Groups are numbered in the order of their first rows. */
struct groups {
    size_t count, row_count;
    uint32_t *of_row;    /* each row's group */
    uint32_t *first_row; /* for each group */
    uint32_t *sizes;     /* for each group */
};

/* With no keys, all rows are one group. */
struct groups groups_find(struct arena *arena, const struct table *table, const char *keys);
struct groups groups_of_columns(struct arena *arena, const struct column *const *columns, size_t column_count,
                                size_t row_count);

/* Group g has rows[starts[g]] to rows[starts[g + 1] - 1], ascending. */
struct group_rows {
    uint32_t *starts, *rows;
};
struct group_rows groups_list_rows(struct arena *arena, const struct groups *groups);

/* A table of the keys alone, with one row for each group. */
struct table *groups_keys(struct arena *arena, const struct groups *groups, const struct table *table,
                          const char *keys);
/* The first row of each group, whole. */
struct table *table_distinct(struct arena *arena, const struct table *table, const char *keys);
/* One table for each group. */
struct table **table_split(struct arena *arena, const struct table *table, const char *keys, size_t *count);
