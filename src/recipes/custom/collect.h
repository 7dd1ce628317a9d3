/* From a statement's rows, in which every value has its own type, to a table, in which every column has one. */
#pragma once

#include "recipes/custom/sandbox.h"

/* NULL if the statement failed or passed a limit. A column's name that is taken gets _2, _3 and so on. */
struct table *collect_rows(struct sandbox *sandbox, sqlite3_stmt *statement);
/* As SQL finds it: whatever its case. NULL if there is none. */
struct column *sql_find_column(const struct table *table, const char *name);
