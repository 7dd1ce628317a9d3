/* GROUP BY with simple functions. Quantiles and deviations of durations are in base/describe.h. */
#pragma once

#include "base/group.h"

/* The keys, then one column for each of `outputs`, such as "totalNs=sum(ns), calls=size(ns)". One row for each group,
 * in the order of their first rows. Functions other than `size` skip nulls:
 *
 *   size, count        rows; cells that are not null
 *   sum, mean, median  of numbers. The sum of nothing is 0. Reals are added in row order with Kahan's compensation,
 *                      as pandas does; an integer sum stops at the ends of int64.
 *   min, max, first, last   of any type
 *   argmin, argmax     the number of the first row that holds the least or the greatest */
struct table *table_aggregate(struct arena *arena, const struct table *table, const char *keys, const char *outputs);
struct table *groups_aggregate(struct arena *arena, const struct groups *groups, const struct table *table,
                               const char *keys, const char *outputs);

/* For each group, the non-null cells of `column` as one text, in row order: "0;1;4". */
const struct text **groups_join_cells(struct arena *arena, const struct groups *groups, const struct column *column,
                                      const char *separator);
