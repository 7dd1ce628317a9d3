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
/* The same for the values `base + offsets[i]`, into `sorted`. The offsets are used up. */
void sort_offsets(struct arena *arena, uint32_t *offsets, size_t count, int64_t base, int64_t *sorted);

/* Null counts as the least of all. */
struct int_range {
    int64_t least, greatest;
};
struct int_range ints_range(const int64_t *values, size_t count);

/* Whether each value's distance from the least fits in 32 bits. */
static inline bool int_range_is_narrow(struct int_range range)
{
    return (uint64_t)range.greatest - (uint64_t)range.least <= UINT32_MAX;
}
