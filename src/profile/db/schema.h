/* What a CREATE TABLE statement says about a table's columns. */
#pragma once

#include "base/arena.h"

struct schema_column {
    const char *name;
    const char *declared; /* the type, as written */
    bool has_default;     /* rows older than the column read as this default, which only libsqlite3 evaluates */
};

struct schema {
    struct schema_column *columns;
    size_t count;
    size_t rowid_alias; /* the INTEGER PRIMARY KEY, or NO_COLUMN */
};

#define NO_COLUMN ((size_t)-1)

/* False for a statement that the scanner should leave to libsqlite3: a virtual or WITHOUT ROWID table, generated
 * columns, a primary key given as a table constraint, or anything not understood. */
bool schema_parse(struct arena *arena, const char *sql, struct schema *schema);
/* Ignores case, as SQL does. NO_COLUMN if there is none. */
size_t schema_find(const struct schema *schema, const char *name);
/* Whether SQLite gives the column integer affinity. */
bool schema_is_integer(const struct schema_column *column);
bool schema_is_real(const struct schema_column *column);
