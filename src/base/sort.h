/* Sorting tables and integers. */
#pragma once

#include "base/table.h"

/* By `keys` such as "Rank, -SumNs". Stable; nulls come last in either direction. */
struct table *table_sort(struct arena *arena, const struct table *table, const char *keys);
/* The row numbers in that order. */
uint32_t *table_order(struct arena *arena, const struct table *table, const char *keys);
/* The first `count` rows in that order, without sorting the rest. */
struct table *table_top(struct arena *arena, const struct table *table, const char *keys, size_t count);

/* Ascending, in place. The arena is used for temporaries only. */
void sort_ints(struct arena *arena, int64_t *values, size_t count);
