#include "output/amend.h"

#include "base/quote.h"
#include "output/sqlite_writer.h"

static bool prepare(struct sqlite_writer *writer, const char *sql, sqlite3_stmt **statement, struct error *error)
{
    return !sqlite3_prepare_v2(writer->db, sql, -1, statement, NULL) || sqlite_writer_error(writer, error);
}

/* Counting rows is much faster than listing them, and rowids seldom have gaps. */
static bool has_unbroken_rowids(struct sqlite_writer *writer, const char *table, size_t count, int64_t *first)
{
    sqlite3_stmt *select = NULL;
    const char *sql =
        arena_printf(writer->arena,
                     "SELECT first FROM (SELECT min(rowid) AS first FROM %s) WHERE %zu = (SELECT count(*) "
                     "FROM %s) AND %zu = (SELECT max(rowid) FROM %s) - first + 1",
                     table, count, table, count, table);
    bool holds = !sqlite3_prepare_v2(writer->db, sql, -1, &select, NULL) && sqlite3_step(select) == SQLITE_ROW;
    *first = holds ? sqlite3_column_int64(select, 0) : 0;
    sqlite3_finalize(select);
    return holds;
}

/* NULL on failure. */
static const int64_t *read_rowids(struct sqlite_writer *writer, const char *table, size_t count, struct error *error)
{
    int64_t *rowids = ARENA_ARRAY(writer->arena, int64_t, count), first;
    if (has_unbroken_rowids(writer, table, count, &first)) {
        for (size_t row = 0; row < count; row++)
            rowids[row] = first + (int64_t)row;
        return rowids;
    }
    sqlite3_stmt *select;
    if (!prepare(writer, arena_printf(writer->arena, "SELECT rowid FROM %s ORDER BY rowid", table), &select, error))
        return NULL;
    size_t found = 0;
    int status;
    for (; (status = sqlite3_step(select)) == SQLITE_ROW; found++)
        if (found < count)
            rowids[found] = sqlite3_column_int64(select, 0);
    bool ok = (status == SQLITE_DONE || sqlite_writer_error(writer, error)) &&
              (found == count || error_set(error, "%s: table %s changed after it was read", writer->shown_path, table));
    sqlite3_finalize(select);
    return ok ? rowids : NULL;
}

static bool put_column(struct sqlite_writer *writer, const struct edit *edit, struct error *error)
{
    struct arena *arena = writer->arena;
    const char *name = edit->table->columns[0].name;
    const char *table = sql_quote(arena, edit->name, '"'), *column = sql_quote(arena, name, '"');
    const struct text **cells = table_texts(edit->table, name);
    const int64_t *rowids = read_rowids(writer, table, edit->table->row_count, error);
    if (!rowids)
        return false;
    bool exists = !sqlite3_table_column_metadata(writer->db, "main", edit->name, name, NULL, NULL, NULL, NULL, NULL);
    bool ok = exists
                  ? sqlite_writer_exec(writer, error, "UPDATE %s SET %s = NULL WHERE %s NOTNULL", table, column, column)
                  : sqlite_writer_exec(writer, error, "ALTER TABLE %s ADD COLUMN %s TEXT", table, column);
    sqlite3_stmt *update = NULL;
    ok = ok &&
         prepare(writer, arena_printf(arena, "UPDATE %s SET %s = ? WHERE rowid = ?", table, column), &update, error);
    for (size_t row = 0; ok && row < edit->table->row_count; row++) {
        if (!cells[row])
            continue;
        sqlite3_bind_text64(update, 1, cells[row]->chars, cells[row]->size, SQLITE_STATIC, SQLITE_UTF8);
        sqlite3_bind_int64(update, 2, rowids[row]);
        ok = sqlite3_step(update) == SQLITE_DONE || sqlite_writer_error(writer, error);
        sqlite3_reset(update);
    }
    sqlite3_finalize(update);
    return ok;
}

static bool make_edit(struct sqlite_writer *writer, const struct edit *edit, struct error *error)
{
    if (edit->kind == EDIT_CSV)
        return true;
    if (edit->kind == EDIT_COLUMN)
        return put_column(writer, edit, error);
    return (edit->kind == EDIT_ROWS || sqlite_writer_create(writer, edit->name, edit->table, error)) &&
           sqlite_writer_insert(writer, edit->name, edit->table, error);
}

bool amend_database(struct arena *arena, const char *path, const char *shown_path, const struct edits *edits,
                    struct error *error)
{
    struct sqlite_writer writer = {arena, NULL, shown_path};
    bool ok = !sqlite3_open_v2(path, &writer.db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) ||
              sqlite_writer_error(&writer, error);
    if (ok) /* the file is someone else's, so none of the code in it may run */
        sqlite3_db_config(writer.db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    ok = ok &&
         sqlite_writer_exec(&writer, error, "PRAGMA busy_timeout=10000; PRAGMA trusted_schema=OFF; BEGIN IMMEDIATE");
    for (size_t i = 0; ok && i < edits->count; i++)
        ok = make_edit(&writer, &edits->items[i], error);
    ok = ok && sqlite_writer_exec(&writer, error, "COMMIT");
    sqlite3_close(writer.db); /* which rolls back what was not committed */
    return ok;
}
