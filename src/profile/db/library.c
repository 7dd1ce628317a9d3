#include "profile/db/library.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/buffer.h"
#include "base/convert.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/quote.h"

/* A view can make rows without end. Reading a table takes a few of SQLite's instructions for each of its bytes. */
enum { INSTRUCTIONS_A_LOOK = 100000, FREE_INSTRUCTIONS = 10000000, INSTRUCTIONS_A_BYTE = 100 };

static bool library_error(sqlite3 *db, struct error *error)
{
    return interrupt_check(error) && error_set(error, "%s", sqlite3_errmsg(db));
}

static void close_connection(void *db)
{
    sqlite3_close(db);
}

/* `instructions_left` is NULL where there is no limit. */
static int should_stop(void *instructions_left)
{
    return interrupt_pending() || (instructions_left && (*(int64_t *)instructions_left -= INSTRUCTIONS_A_LOOK) < 0);
}

static int64_t stored_bytes(struct arena *arena, sqlite3 *db)
{
    const char *path = sqlite3_db_filename(db, "main");
    struct stat file, log;
    return (stat(path, &file) ? 0 : file.st_size) + (stat(arena_printf(arena, "%s-wal", path), &log) ? 0 : log.st_size);
}

static const char *copy_with_journal(struct arena *arena, const char *path, const char *scratch_folder,
                                     struct error *error)
{
    const char *target = path_resolve(arena, path);
    const char *folder = target ? folder_temporary(arena, scratch_folder, "msprof-cluster") : NULL;
    if (!folder) {
        error_errno(error, errno, "it has an unfinished transaction, and cannot be copied to %s", scratch_folder);
        return NULL;
    }
    const char *copy = path_join(arena, folder, "copy.db");
    const char *log = arena_printf(arena, "%s-wal", target);
    bool ok = file_copy(target, copy, error) &&
              file_copy(arena_printf(arena, "%s-journal", target), arena_printf(arena, "%s-journal", copy), error) &&
              (!path_exists(log) || file_copy(log, arena_printf(arena, "%s-wal", copy), error));
    return ok ? copy : NULL;
}

static const char *uri_of(struct arena *arena, const char *path, const char *query)
{
    struct buffer uri = {.arena = arena};
    buffer_puts(&uri, *path == '/' ? "file://" : "file:");
    for (; *path; path++)
        buffer_printf(&uri, strchr("%?#", *path) ? "%%%02X" : "%c", *path);
    buffer_puts(&uri, query);
    return buffer_string(&uri);
}

/* With no locks and in exclusive mode, SQLite indexes a -wal file in memory instead of in a -shm file. */
static const char *query_for(enum pages_obstacle obstacle)
{
    return obstacle == OBSTACLE_HOT_JOURNAL ? "" : obstacle == OBSTACLE_WAL ? "?vfs=unix-none" : "?immutable=1";
}

sqlite3 *library_open(struct arena *arena, const char *path, enum pages_obstacle obstacle, const char *scratch_folder,
                      struct error *error)
{
    bool is_copy = obstacle == OBSTACLE_HOT_JOURNAL;
    if (is_copy && !(path = copy_with_journal(arena, path, scratch_folder, error)))
        return NULL;
    const char *query = query_for(obstacle);
    int flags = SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX | (is_copy ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY);
    sqlite3 *db = NULL;
    int status = sqlite3_open_v2(uri_of(arena, path, query), &db, flags, NULL);
    arena_defer(arena, close_connection, db);
    if (status || sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL) ||
        sqlite3_exec(db, "PRAGMA locking_mode=EXCLUSIVE; PRAGMA trusted_schema=OFF; PRAGMA cell_size_check=ON", NULL,
                     NULL, NULL)) {
        library_error(db, error);
        return NULL;
    }
    sqlite3_progress_handler(db, INSTRUCTIONS_A_LOOK, should_stop, NULL);
    return db;
}

bool library_attach(struct arena *arena, sqlite3 *db, const char *name, const char *path, enum pages_obstacle obstacle,
                    const char *scratch_folder, struct error *error)
{
    /* `db` may be unable to write, so another connection rolls the copy back, and works any log into it. */
    if (obstacle == OBSTACLE_HOT_JOURNAL) {
        sqlite3 *copy = library_open(arena, path, obstacle, scratch_folder, error);
        if (!copy || !library_list_tables(arena, copy, error))
            return false;
        if (sqlite3_exec(copy, "PRAGMA wal_checkpoint", NULL, NULL, NULL))
            return library_error(copy, error);
        path = sqlite3_db_filename(copy, "main");
        obstacle = OBSTACLE_NONE;
    }
    const char *uri = uri_of(arena, path, arena_printf(arena, "%s&mode=ro", query_for(obstacle)));
    const char *sql = arena_printf(arena, "ATTACH %s AS %s", sql_quote(arena, uri, '\''), sql_quote(arena, name, '"'));
    return !sqlite3_exec(db, sql, NULL, NULL, NULL) || library_error(db, error);
}

static union cell column_value(struct arena *arena, struct text_pool *pool, sqlite3_stmt *statement, int column,
                               enum column_type type)
{
    int stored = sqlite3_column_type(statement, column);
    if (stored == SQLITE_NULL)
        return cell_null(type);
    if (stored == SQLITE_INTEGER)
        return convert_int(arena, sqlite3_column_int64(statement, column), type);
    if (stored == SQLITE_FLOAT)
        return convert_real(arena, sqlite3_column_double(statement, column), type);
    const char *chars = stored == SQLITE_TEXT ? (const void *)sqlite3_column_text(statement, column)
                                              : sqlite3_column_blob(statement, column);
    size_t size = (size_t)sqlite3_column_bytes(statement, column);
    return type == COLUMN_TEXT ? (union cell){.t = text_intern(pool, chars, size)}
                               : convert_chars(arena, chars, size, type);
}

/* The statement has a column for each field, and a second one for each that subtracts. */
static struct table *run_query(struct arena *arena, sqlite3 *db, const char *sql, const struct scan *scan,
                               struct error *error)
{
    struct table *table = table_with_rows(arena, scan->table, 0);
    for (size_t f = 0; f < scan->field_count; f++)
        table_add_column(table, scan->fields[f].name, scan->fields[f].type, NULL);
    struct text_pool *pool = text_pool_create(arena);
    int64_t instructions_left = FREE_INSTRUCTIONS + INSTRUCTIONS_A_BYTE * stored_bytes(arena, db);
    sqlite3_progress_handler(db, INSTRUCTIONS_A_LOOK, should_stop, &instructions_left);
    sqlite3_stmt *statement = NULL;
    int status = sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
    while ((status == SQLITE_OK || status == SQLITE_ROW) && (status = sqlite3_step(statement)) == SQLITE_ROW) {
        table_reserve(table, table->row_count + 1);
        int column = 0;
        for (size_t f = 0; f < scan->field_count; f++) {
            union cell cell = column_value(arena, pool, statement, column++, scan->fields[f].type);
            if (scan->fields[f].subtracts)
                cell.i = difference_of(cell.i, column_value(arena, pool, statement, column++, COLUMN_INT).i);
            table->columns[f].cells[table->row_count] = cell;
        }
        table->row_count++;
    }
    if (instructions_left < 0)
        error_set(error, "it takes far more work than a file of this size can need (is it a view without end?)");
    else if (status != SQLITE_DONE)
        library_error(db, error);
    sqlite3_finalize(statement);
    sqlite3_progress_handler(db, INSTRUCTIONS_A_LOOK, should_stop, NULL);
    return status == SQLITE_DONE ? table : NULL;
}

static const struct scan_field NAME_AND_TYPE[] = {{"name", COLUMN_TEXT}, {"type", COLUMN_TEXT}};

struct table *library_list_tables(struct arena *arena, sqlite3 *db, struct error *error)
{
    return run_query(arena, db, "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')",
                     &(struct scan){.fields = NAME_AND_TYPE, .field_count = 1}, error);
}

bool library_schema(struct arena *arena, sqlite3 *db, const char *table, struct schema *schema, struct error *error)
{
    const char *sql = arena_printf(arena, "SELECT name, type FROM pragma_table_xinfo(%s) WHERE hidden != 1",
                                   sql_quote(arena, table, '\''));
    const struct table *columns =
        run_query(arena, db, sql, &(struct scan){.fields = NAME_AND_TYPE, .field_count = 2}, error);
    *schema = (struct schema){.rowid_alias = NO_COLUMN};
    for (size_t i = 0; columns && i < columns->row_count; i++)
        ARENA_PUSH(arena, schema->columns, schema->count,
                   (struct schema_column){text_chars(table_texts(columns, "name")[i]),
                                          text_chars(table_texts(columns, "type")[i]), false});
    return columns != NULL;
}

struct table *library_scan(struct arena *arena, sqlite3 *db, const struct scan *scan, struct error *error)
{
    struct buffer sql = {.arena = arena};
    buffer_puts(&sql, scan->field_count ? "SELECT" : "SELECT 1");
    for (size_t f = 0; f < scan->field_count; f++) {
        buffer_printf(&sql, "%s %s", f ? "," : "",
                      sql_quote(arena, scan->schema->columns[scan->fields[f].column].name, '"'));
        if (scan->fields[f].subtracts)
            buffer_printf(&sql, ", %s", sql_quote(arena, scan->schema->columns[scan->fields[f].minus].name, '"'));
    }
    /* A covering index would change the order of the rows. */
    buffer_printf(&sql, " FROM %s NOT INDEXED", sql_quote(arena, scan->table, '"'));
    return run_query(arena, db, buffer_string(&sql), scan, error);
}
