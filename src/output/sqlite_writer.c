#include "output/sqlite_writer.h"

#include <errno.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/quote.h"

/* Inserting many rows with one statement halves the cost of a row, but preparing it pays only for a long table. */
enum { MOST_PARAMETERS = 999, MOST_ROWS_AT_ONCE = 32, STATEMENTS_TO_PAY = 16 };
enum { ROWS_TO_WRITE_BACK = 8192 };

bool sqlite_failure(sqlite3 *db, struct error *error)
{
    int code = sqlite3_errcode(db) & 0xff, number = sqlite3_system_errno(db);
    if (code == SQLITE_IOERR && !number) /* a failed commit leaves the number with the file alone */
        sqlite3_file_control(db, "main", SQLITE_FCNTL_LAST_ERRNO, &number);
    /* When SQLite cannot create a file it tries to read it, and keeps only that second failure's number. */
    if (code == SQLITE_CANTOPEN && number == ENOENT)
        return error_set(error, "it or its journal cannot be created (is the disk full, or the folder gone?)");
    if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && number)
        return error_errno(error, number, "%s", sqlite3_errmsg(db));
    return error_set(error, "%s", sqlite3_errmsg(db));
}

bool sqlite_writer_error(const struct sqlite_writer *writer, struct error *error)
{
    int code = sqlite3_errcode(writer->db);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
        return error_set(error, "cannot add to %s: %s. Move it away, or choose another place with -o",
                         writer->shown_path, sqlite3_errmsg(writer->db));
    return sqlite_failure(writer->db, error) || error_prefix(error, "cannot write %s", writer->shown_path);
}

static void close_writer(void *writer)
{
    sqlite3_close(((struct sqlite_writer *)writer)->db);
}

bool sqlite_writer_resume(struct sqlite_writer *writer, struct error *error)
{
    if (sqlite3_open_v2(writer->path, &writer->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX,
                        "unix-none"))
        return sqlite_writer_error(writer, error);
    return sqlite_writer_exec(writer, error,
                              "PRAGMA page_size=16384; "
                              "PRAGMA locking_mode=EXCLUSIVE; PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; "
                              "PRAGMA secure_delete=OFF; PRAGMA trusted_schema=OFF; BEGIN");
}

struct sqlite_writer *sqlite_writer_open(struct arena *arena, const char *path, const char *shown_path,
                                         struct error *error)
{
    struct sqlite_writer *writer = ARENA_NEW(arena, struct sqlite_writer);
    *writer = (struct sqlite_writer){arena, NULL, shown_path, arena_strdup(arena, path)};
    arena_defer(arena, close_writer, writer);
    return sqlite_writer_resume(writer, error) ? writer : NULL;
}

bool sqlite_writer_exec(struct sqlite_writer *writer, struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *sql = arena_vprintf(writer->arena, format, arguments);
    va_end(arguments);
    return !sqlite3_exec(writer->db, sql, NULL, NULL, NULL) || sqlite_writer_error(writer, error);
}

bool sqlite_writer_create(struct sqlite_writer *writer, const char *name, const struct table *model,
                          struct error *error)
{
    static const char *const TYPES[] = {"INTEGER", "REAL", "TEXT", "BLOB"};
    struct buffer columns = {.arena = writer->arena};
    for (size_t i = 0; i < model->column_count; i++) {
        const struct column *column = &model->columns[i];
        buffer_printf(&columns, "%s%s %s", i ? ", " : "", sql_quote(writer->arena, column->name, '"'),
                      column->declared ? column->declared : TYPES[column->type]);
    }
    name = sql_quote(writer->arena, name, '"');
    return sqlite_writer_exec(writer, error, "DROP TABLE IF EXISTS %s; CREATE TABLE %s (%s)", name, name,
                              buffer_string(&columns));
}

static void bind_cell(sqlite3_stmt *statement, int parameter, enum column_type type, union cell cell)
{
    if (cell_is_null(type, cell))
        sqlite3_bind_null(statement, parameter);
    else if (type == COLUMN_INT)
        sqlite3_bind_int64(statement, parameter, cell.i);
    else if (type == COLUMN_REAL)
        sqlite3_bind_double(statement, parameter, cell.r);
    else if (type == COLUMN_TEXT)
        sqlite3_bind_text64(statement, parameter, cell.t->chars, cell.t->size, SQLITE_STATIC, SQLITE_UTF8);
    else
        sqlite3_bind_blob64(statement, parameter, cell.t->chars, cell.t->size, SQLITE_STATIC);
}

/* A parameter keeps its value from one run of the statement to the next, and many columns seldom change. */
static void bind_rows(sqlite3_stmt *statement, const struct table *table, size_t first, size_t count, bool follows)
{
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        for (size_t row = first, parameter = i + 1; row < first + count; row++, parameter += table->column_count)
            if (!follows || column->cells[row].i != column->cells[row - count].i)
                bind_cell(statement, (int)parameter, column->type, column->cells[row]);
    }
}

/* Inserts from `*row` on, `at_once` rows a statement, as long as that many are left. */
static bool insert_rows(struct sqlite_writer *writer, const char *name, const struct table *table, size_t at_once,
                        size_t *row, struct error *error)
{
    if (table->row_count - *row < at_once)
        return true;
    struct arena_mark mark = arena_mark(writer->arena);
    struct buffer sql = {.arena = writer->arena};
    buffer_printf(&sql, "INSERT OR FAIL INTO %s VALUES ", sql_quote(writer->arena, name, '"'));
    for (size_t i = 0; i < at_once * table->column_count; i++)
        buffer_puts(&sql, !i ? "(?" : i % table->column_count ? ",?" : "),(?");
    buffer_puts(&sql, ")");
    sqlite3_stmt *statement = NULL;
    bool ok = !sqlite3_prepare_v2(writer->db, buffer_string(&sql), -1, &statement, NULL) ||
              sqlite_writer_error(writer, error);
    for (size_t first = *row; ok && table->row_count - *row >= at_once; *row += at_once) {
        bind_rows(statement, table, *row, at_once, *row > first);
        ok = (sqlite3_step(statement) == SQLITE_DONE || sqlite_writer_error(writer, error)) && interrupt_check(error);
        sqlite3_reset(statement);
    }
    sqlite3_finalize(statement);
    arena_rewind(writer->arena, mark);
    return ok;
}

bool sqlite_writer_insert(struct sqlite_writer *writer, const char *name, const struct table *table,
                          struct error *error)
{
    size_t at_once = MIN_OF(MOST_PARAMETERS / table->column_count, (size_t)MOST_ROWS_AT_ONCE), row = 0;
    at_once = MIN_OF(at_once, table->row_count / STATEMENTS_TO_PAY);
    bool ok = (at_once < 2 || insert_rows(writer, name, table, at_once, &row, error)) &&
              insert_rows(writer, name, table, 1, &row, error);
    if (table->row_count >= ROWS_TO_WRITE_BACK)
        file_start_sync(sqlite3_db_filename(writer->db, "main"));
    return ok;
}

bool sqlite_writer_pause(struct sqlite_writer *writer, struct error *error)
{
    if (!sqlite_writer_exec(writer, error, "COMMIT"))
        return false;
    sqlite3_close(writer->db);
    writer->db = NULL;
    return true;
}

bool sqlite_writer_finish(struct sqlite_writer *writer, struct error *error)
{
    return sqlite_writer_pause(writer, error) && file_sync(writer->path, error);
}
