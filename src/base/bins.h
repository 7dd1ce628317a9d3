/* Sorting a column's values into a bin for each key, from one or more batches of rows. It keeps four bytes of most
 * rows, and none of the batches but their texts. */
#pragma once

#include "base/table.h"

struct bins;

/* `value` is an integer column. With no keys there is one bin. */
struct bins *bins_create(struct arena *arena, const char *keys, const char *value);
void bins_add(struct bins *bins, struct arena *scratch, const struct table *batch);

/* After at least one batch: a row for each bin, in the order of their first rows. */
const struct table *bins_keys(const struct bins *bins);
size_t bins_size(const struct bins *bins, size_t bin);
/* Writes the bin's values in ascending order, so nulls first. Different bins may be sorted at once. */
void bins_sort(struct arena *scratch, const struct bins *bins, size_t bin, int64_t *sorted);
