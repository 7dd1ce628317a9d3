#include "report/stored.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/convert.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/quote.h"
#include "output/record.h"

static void fail(struct stored *stored)
{
    if (!stored->has_failed && interrupt_check(&stored->failure))
        error_set(&stored->failure, "%s: %s", stored->path, sqlite3_errmsg(stored->db));
    stored->has_failed = true;
}

static sqlite3_stmt *prepare(struct stored *stored, const char *sql)
{
    sqlite3_stmt *statement = NULL;
    if (!stored->has_failed && sqlite3_prepare_v2(stored->db, sql, -1, &statement, NULL) != SQLITE_OK)
        fail(stored);
    return statement;
}

static struct value read_value(struct arena *arena, struct text_pool *pool, sqlite3_stmt *statement, int column)
{
    switch (sqlite3_column_type(statement, column)) {
    case SQLITE_INTEGER:
        return INT(sqlite3_column_int64(statement, column));
    case SQLITE_FLOAT:
        return REAL(sqlite3_column_double(statement, column));
    case SQLITE_TEXT: {
        const char *chars = (const char *)sqlite3_column_text(statement, column);
        return TEXT(text_intern(pool, chars ? chars : "", chars ? strlen(chars) : 0));
    }
    case SQLITE_BLOB:
        return TEXT(text_printf(arena, "(%d bytes)", sqlite3_column_bytes(statement, column)));
    default:
        return INT(NULL_INT);
    }
}

/* Finalizes the statement, which may be NULL. */
static struct table *fill(struct stored *stored, sqlite3_stmt *statement, struct table *table, bool widens)
{
    struct arena *arena = stored->arena;
    struct text_pool *pool = text_pool_create(arena);
    int status = SQLITE_DONE;
    while (statement && (status = sqlite3_step(statement)) == SQLITE_ROW) {
        table_reserve(table, table->row_count + 1);
        for (size_t i = 0; i < table->column_count; i++) {
            struct column *column = &table->columns[i];
            struct value value = read_value(arena, pool, statement, (int)i);
            if (widens && value.type > column->type) {
                for (size_t row = 0; row < table->row_count; row++)
                    column->cells[row] =
                        convert_value(arena, (struct value){column->type, column->cells[row]}, value.type);
                column->type = value.type;
            }
            column->cells[table->row_count] = convert_value(arena, value, column->type);
        }
        table->row_count++;
    }
    if (status != SQLITE_DONE)
        fail(stored);
    sqlite3_finalize(statement);
    return table;
}

static struct table *query(struct stored *stored, const char *columns, const char *format, va_list arguments)
{
    return fill(stored, prepare(stored, arena_vprintf(stored->arena, format, arguments)),
                table_new(stored->arena, "stored", columns), false);
}

struct table *stored_query(struct stored *stored, const char *columns, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct table *table = query(stored, columns, format, arguments);
    va_end(arguments);
    return table;
}

int64_t stored_int(struct stored *stored, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const struct table *table = query(stored, "value", format, arguments);
    va_end(arguments);
    return table->row_count ? table->columns[0].ints[0] : NULL_INT;
}

struct table *stored_rows(struct stored *stored, const char *name, size_t most_rows)
{
    struct arena *arena = stored->arena;
    sqlite3_stmt *statement =
        prepare(stored, arena_printf(arena, "SELECT * FROM %s LIMIT %zu", sql_quote(arena, name, '"'), most_rows));
    struct table *table = table_with_rows(arena, name, 0);
    /* Named afterwards, since a user's column may hold the characters that a list of names gives a meaning. */
    for (int i = 0; i < sqlite3_column_count(statement); i++)
        table_add_column(table, arena_printf(arena, "c%d", i), COLUMN_INT, NULL);
    for (size_t i = 0; i < table->column_count; i++)
        table->columns[i].name = arena_strdup(arena, sqlite3_column_name(statement, (int)i));
    return fill(stored, statement, table, true);
}

bool stored_has(struct stored *stored, const char *table)
{
    return stored_int(stored, "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = %s",
                      sql_quote(stored->arena, table, '\'')) == 1;
}

bool stored_check(const struct stored *stored, struct error *error)
{
    if (stored->has_failed)
        *error = stored->failure;
    return !stored->has_failed;
}

static void close_database(void *db)
{
    sqlite3_close(db);
}

static int is_interrupted(void *unused)
{
    (void)unused;
    return interrupt_pending();
}

/* The record's tables are queried together, and a view in the place of one might never end. */
static bool holds_results(struct stored *stored, struct error *error)
{
    static const char *const RECORD[] = {"RunModes", "RunRanks", "RunNotes", "RunResults"};
    int64_t table_count = stored_int(stored, "SELECT count(*) FROM sqlite_master WHERE type = 'table'");
    if (!table_count)
        return error_set(error, "%s: it has no tables (was the copy cut short?)", stored->path);
    if (!stored_has(stored, "RunRecord"))
        return stored_check(stored, error);
    if (stored_int(stored, "SELECT max(formatVersion) FROM RunRecord") > RECORD_FORMAT)
        return error_set(error, "%s was written by a later version of msprof-cluster; use that", stored->path);
    for (size_t i = 0; i < COUNT_OF(RECORD); i++)
        if (!stored_has(stored, RECORD[i]))
            return stored_check(stored, error) &&
                   error_set(error, "%s: the run's record lacks its table %s", stored->path, RECORD[i]);
    return stored_check(stored, error);
}

struct stored *stored_open(struct arena *arena, const char *path, struct error *error)
{
    enum { STEPS_BETWEEN_LOOKS = 100000 };
    struct stored *stored = ARENA_NEW(arena, struct stored);
    *stored = (struct stored){arena, path};
    const char *absolute = path_resolve(arena, path); /* so that it is never taken for a URI */
    struct stat status;
    if (!absolute || stat(absolute, &status)) {
        error_errno(error, errno, "%s", path);
        return NULL;
    }
    if (!S_ISREG(status.st_mode)) {
        error_set(error, "%s: it is not a regular file", path);
        return NULL;
    }
    if (sqlite3_open_v2(absolute, &stored->db, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
        fail(stored);
    arena_defer(arena, close_database, stored->db);
    if (!stored->has_failed)
        sqlite3_progress_handler(stored->db, STEPS_BETWEEN_LOOKS, is_interrupted, NULL);
    return holds_results(stored, error) ? stored : NULL;
}
