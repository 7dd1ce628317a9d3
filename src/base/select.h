/* Choosing a table's columns and rows, and putting tables end to end. */
#pragma once

#include "base/table.h"

/* Stands for "no row" in a list of row numbers. */
#define NO_ROW UINT32_MAX

/* Picks, orders, renames and converts columns: "OpName=opName, Count:real". NULL picks them all. */
struct table *table_select(struct arena *arena, const struct table *table, const char *columns);
/* The rows with these numbers, in this order. NO_ROW gives a row of nulls. */
struct table *table_take(struct arena *arena, const struct table *table, const uint32_t *rows, size_t count);
/* At most `count` rows from `first` on. */
struct table *table_slice(struct arena *arena, const struct table *table, size_t first, size_t count);
/* The rows where `keep` is true. */
struct table *table_filter(struct arena *arena, const struct table *table, const bool *keep);
/* The rows where the integer `column` is from `least` to `greatest`, both included. Null never is. */
struct table *table_between(struct arena *arena, const struct table *table, const char *column, int64_t least,
                            int64_t greatest);
/* The rows where the text `column` passes `test(cell, argument)`: text_is, text_contains and the like. */
struct table *table_where(struct arena *arena, const struct table *table, const char *column,
                          bool (*test)(const struct text *, const char *), const char *argument);
/* The rows with no null in any of `columns`. */
struct table *table_drop_nulls(struct arena *arena, const struct table *table, const char *columns);
/* All rows of `count` >= 1 tables, with the columns of the first; the others must have those too. */
struct table *table_concat(struct arena *arena, const struct table *const *tables, size_t count);
/* A copy that shares nothing, not even strings, and so outlives the original's arena. */
struct table *table_copy(struct arena *arena, const struct table *table);
/* Copies the texts of the rows from `first` on to the table's arena, writing to its cells. `*pool` starts as NULL. */
void table_own_texts(struct table *table, size_t first, struct text_pool **pool);
