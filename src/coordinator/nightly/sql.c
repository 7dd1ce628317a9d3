#include "coordinator/nightly/sql.h"

#include "output/sqlite_writer.h"

static bool check(struct sql *sql, int code)
{
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
        return true;
    if (!sql->has_failed && !sqlite_failure(sql->db, &sql->failure))
        error_prefix(&sql->failure, "%s", sql->path);
    sql->has_failed = true;
    return false;
}

static void close_database(void *db)
{
    sqlite3_close(db);
}

struct sql *sql_open(struct arena *arena, const char *path, int flags, const char *vfs)
{
    enum { PATIENCE_MS = 60000 };
    struct sql *sql = ARENA_NEW(arena, struct sql);
    sql->path = path;
    if (check(sql, sqlite3_open_v2(path, &sql->db, flags | SQLITE_OPEN_NOMUTEX, vfs)))
        sqlite3_busy_timeout(sql->db, PATIENCE_MS);
    arena_defer(arena, close_database, sql->db);
    sql_script(sql, "PRAGMA trusted_schema = OFF");
    return sql;
}

bool sql_is_sound(const struct sql *sql, struct error *error)
{
    if (sql->has_failed)
        *error = sql->failure;
    return !sql->has_failed;
}

/* libsqlite3 binds a NULL string and a NaN as null. */
static void bind_value(sqlite3_stmt *prepared, int place, enum column_type type, int64_t integer, double real,
                       const char *string)
{
    if (type == COLUMN_TEXT)
        sqlite3_bind_text(prepared, place + 1, string, -1, SQLITE_STATIC);
    else if (type == COLUMN_REAL)
        sqlite3_bind_double(prepared, place + 1, real);
    else if (integer == NULL_INT)
        sqlite3_bind_null(prepared, place + 1);
    else
        sqlite3_bind_int64(prepared, place + 1, integer);
}

/* NULL on failure. */
static sqlite3_stmt *prepare(struct sql *sql, const struct statement *statement)
{
    sqlite3_stmt *prepared = NULL;
    if (!sql->has_failed)
        check(sql, sqlite3_prepare_v2(sql->db, statement->text, -1, &prepared, NULL));
    for (int i = 0; i < MIN_OF(sqlite3_bind_parameter_count(prepared), MOST_BOUND); i++)
        bind_value(prepared, i, statement->bound[i].type, statement->bound[i].integer, statement->bound[i].real,
                   statement->bound[i].string);
    return prepared;
}

static bool next_row(struct sql *sql, sqlite3_stmt *prepared)
{
    int code = prepared ? sqlite3_step(prepared) : SQLITE_DONE;
    return check(sql, code) && code == SQLITE_ROW;
}

static struct value read_cell(struct arena *arena, sqlite3_stmt *prepared, int place, enum column_type type)
{
    if (sqlite3_column_type(prepared, place) == SQLITE_NULL)
        return (struct value){type, cell_null(type)};
    if (type != COLUMN_TEXT)
        return type == COLUMN_INT ? INT(sqlite3_column_int64(prepared, place))
                                  : REAL(sqlite3_column_double(prepared, place));
    const char *chars = (const char *)sqlite3_column_text(prepared, place);
    return TEXT(text_of(arena, chars ? chars : ""));
}

struct table *sql_rows(struct arena *arena, struct sql *sql, const char *columns, const struct statement *statement)
{
    struct table *table = table_new(arena, "rows", columns);
    struct value *values = ARENA_ARRAY(arena, struct value, table->column_count);
    sqlite3_stmt *prepared = prepare(sql, statement);
    while (next_row(sql, prepared)) {
        for (size_t i = 0; i < table->column_count; i++)
            values[i] = read_cell(arena, prepared, (int)i, table->columns[i].type);
        table_append(table, values, table->column_count);
    }
    sqlite3_finalize(prepared);
    return table;
}

int64_t sql_number(struct sql *sql, const struct statement *statement)
{
    sqlite3_stmt *prepared = prepare(sql, statement);
    int64_t number = next_row(sql, prepared) ? read_cell(NULL, prepared, 0, COLUMN_INT).cell.i : NULL_INT;
    sqlite3_finalize(prepared);
    return number;
}

void sql_script(struct sql *sql, const char *script)
{
    if (!sql->has_failed)
        check(sql, sqlite3_exec(sql->db, script, NULL, NULL, NULL));
}

void sql_for_rows(struct sql *sql, const char *text, const struct table *table)
{
    sqlite3_stmt *prepared = prepare(sql, &(struct statement){text});
    for (size_t row = 0; row < table->row_count && !sql->has_failed; row++) {
        for (size_t i = 0; i < table->column_count; i++) {
            enum column_type type = table->columns[i].type;
            union cell cell = table->columns[i].cells[row];
            bind_value(prepared, (int)i, type, cell.i, cell.r, type == COLUMN_TEXT && cell.t ? cell.t->chars : NULL);
        }
        next_row(sql, prepared);
        sqlite3_reset(prepared);
    }
    sqlite3_finalize(prepared);
}

void sql_begin(struct sql *sql)
{
    sql_script(sql, "BEGIN IMMEDIATE");
}

bool sql_commit(struct sql *sql, struct error *error)
{
    sql_script(sql, "COMMIT");
    if (sql->has_failed)
        sqlite3_exec(sql->db, "ROLLBACK", NULL, NULL, NULL);
    return sql_is_sound(sql, error);
}
