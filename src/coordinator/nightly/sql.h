/* A SQLite database whose queries give tables. The first failure sticks: later statements do nothing and give no rows,
 * so a caller runs several and asks sql_is_sound once, before it acts on what they gave. */
#pragma once

#include <sqlite3.h>

#include "base/table.h"

struct sql {
    sqlite3 *db;
    const char *path;
    bool has_failed;
    struct error failure;
};

enum { MOST_BOUND = 16 };

struct statement {
    const char *text;
    struct {
        enum column_type type;
        int64_t integer;
        double real;
        const char *string;
    } bound[MOST_BOUND];
};

// clang-format off
#define SQL_INT(value) {COLUMN_INT, .integer = (int64_t)(value)}
#define SQL_REAL(value) {COLUMN_REAL, .real = (value)}
#define SQL_TEXT(value) {COLUMN_TEXT, .string = (value)}
// clang-format on

/* `flags` and `vfs` are sqlite3_open_v2's. It is closed with the arena. */
struct sql *sql_open(struct arena *arena, const char *path, int flags, const char *vfs);
bool sql_is_sound(const struct sql *sql, struct error *error);

/* SQL_ROWS(arena, sql, "name:text, ns:real", "SELECT name, ns FROM Parts WHERE runId = ?", {SQL_INT(id)}) */
#define SQL_ROWS(arena, sql, columns, ...) sql_rows(arena, sql, columns, &(struct statement){__VA_ARGS__})
struct table *sql_rows(struct arena *arena, struct sql *sql, const char *columns, const struct statement *statement);
/* The first cell of the first row; NULL_INT if there is none. */
#define SQL_NUMBER(sql, ...) sql_number(sql, &(struct statement){__VA_ARGS__})
int64_t sql_number(struct sql *sql, const struct statement *statement);
#define SQL_DO(sql, ...) ((void)SQL_NUMBER(sql, __VA_ARGS__))
/* Several statements, with nothing bound. */
void sql_script(struct sql *sql, const char *script);
/* Runs the statement for each row, with the row's cells bound in order. */
void sql_for_rows(struct sql *sql, const char *text, const struct table *table);

void sql_begin(struct sql *sql);
/* Rolls back instead if anything failed. */
bool sql_commit(struct sql *sql, struct error *error);

/* A text cell, or NULL. */
static inline const char *cell_string(const struct table *table, const char *column, size_t row)
{
    const struct text *text = table_texts(table, column)[row];
    return text ? text->chars : NULL;
}
