/* One map query's rows from all ranks, after a column `rank`. SQL lets ranks differ in their columns and types: this
 * has every column, in the widest of its types. */
#pragma once

#include "recipes/custom/sandbox.h"
#include "recipes/reducer.h"

struct map_rows {
    struct result batches; /* one for each rank */
    const struct table *model;
    size_t row_count, size_bytes;
    const struct reducer *reducer;
    const struct table *whole; /* once a query has needed it */
};

struct map_rows *map_rows_find(const struct reducer *reducer, const char *name);
/* Makes it a table for reduce queries: in memory if it takes at most `room_bytes` there, or else in a scratch file. */
void map_rows_register(struct sandbox *sandbox, struct map_rows *rows, uint64_t room_bytes);
