/* Reading a finished cluster_analysis.db back with SQL. The first failure is kept and later queries give no rows, so
 * callers check once, with stored_check. */
#pragma once

#include <sqlite3.h>

#include "base/table.h"

struct stored {
    struct arena *arena;
    const char *path;
    sqlite3 *db;
    bool has_failed;
    struct error failure;
};

/* Read-only, and closed with the arena. NULL if it is not a database of results. */
struct stored *stored_open(struct arena *arena, const char *path, struct error *error);
bool stored_has(struct stored *stored, const char *table);
/* The rows of a statement as `columns`, such as "Rank, Host:text", taken by position. Never NULL. Names and strings in
 * the statement must have been through sql_quote. */
struct table *stored_query(struct stored *stored, const char *columns, const char *format, ...) PRINTF_LIKE(3);
/* The first cell of the first row, or null. */
int64_t stored_int(struct stored *stored, const char *format, ...) PRINTF_LIKE(2);
/* At most `most_rows` of any table, each column in the widest type that it holds. A blob is given as its size. */
struct table *stored_rows(struct stored *stored, const char *name, size_t most_rows);
bool stored_check(const struct stored *stored, struct error *error);
