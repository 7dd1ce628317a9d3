/* Exact statistics of durations, by group, on one rank or over all.
 *
 * Each result has the keys, then one row for each group, in the order of their first rows, with:
 *   DESCRIBED     Count is an integer and the rest are reals; StdNs is the sample deviation, null for one value
 *   total         the sum as an integer, which stops at the ends of int64
 *   populationStd
 * Null values are skipped, and a group of nothing else has a Count and sums of 0 and nulls elsewhere. */
#pragma once

#include "base/bins.h"

#define DESCRIBED "Count, MeanNs, StdNs, MinNs, Q1Ns, MedianNs, Q3Ns, MaxNs, SumNs"

/* `value` is an integer column. */
struct table *table_describe(struct arena *arena, const struct table *table, const char *keys, const char *value);
/* The same, and a blob column `run` with each group's values (see base/run.h), for a map to emit. */
struct table *table_describe_with_runs(struct arena *arena, const struct table *table, const char *keys,
                                       const char *value);
/* Describes the values in the column `run`, as if they had been in one table. */
struct table *table_describe_runs(struct arena *arena, const struct table *table, const char *keys);

/* The same for a table that came in batches, on several threads if it was long. */
struct table *bins_describe(struct arena *arena, const struct bins *bins, bool with_runs, size_t threads);
