/* bench_inserts RESULTS COPY TABLE...: the time that libsqlite3 needs just to insert these tables' rows into a new
 * file. The rows are in memory first. There is one prepared statement a table, one transaction, no journal, and no
 * sync; the time of one sync afterwards, which a run has to pay, is given apart. */
#include <sqlite3.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/machine.h"
#include "base/table.h"

struct loaded {
    const char *create, *insert;
    struct value *values; /* row after row; a null is a text of NULL */
    size_t count, width;
};

static void check(sqlite3 *db, bool ok)
{
    if (!ok)
        fatal("%s", sqlite3_errmsg(db));
}

static sqlite3_stmt *prepare(sqlite3 *db, const char *sql)
{
    sqlite3_stmt *statement = NULL;
    check(db, !sqlite3_prepare_v2(db, sql, -1, &statement, NULL));
    return statement;
}

static struct value value_of(struct text_pool *pool, sqlite3_stmt *rows, int column)
{
    int type = sqlite3_column_type(rows, column);
    if (type == SQLITE_INTEGER || type == SQLITE_FLOAT)
        return type == SQLITE_FLOAT ? REAL(sqlite3_column_double(rows, column))
                                    : INT(sqlite3_column_int64(rows, column));
    const char *chars = (const char *)sqlite3_column_text(rows, column);
    return TEXT(chars ? text_intern(pool, chars, (size_t)sqlite3_column_bytes(rows, column)) : NULL);
}

static struct loaded load(struct arena *arena, sqlite3 *db, const char *name)
{
    sqlite3_stmt *schema = prepare(db, arena_printf(arena, "SELECT sql FROM sqlite_master WHERE name = '%s'", name));
    sqlite3_stmt *rows = prepare(db, arena_printf(arena, "SELECT * FROM \"%s\"", name));
    check(db, sqlite3_step(schema) == SQLITE_ROW);
    struct loaded table = {arena_strdup(arena, (const char *)sqlite3_column_text(schema, 0)),
                           .width = (size_t)sqlite3_column_count(rows)};
    struct buffer insert = {.arena = arena};
    buffer_printf(&insert, "INSERT INTO \"%s\" VALUES (", name);
    for (size_t i = 0; i < table.width; i++)
        buffer_puts(&insert, i + 1 < table.width ? "?, " : "?)");
    table.insert = buffer_string(&insert);
    struct text_pool *pool = text_pool_create(arena);
    while (sqlite3_step(rows) == SQLITE_ROW)
        for (size_t i = 0; i < table.width; i++)
            ARENA_PUSH(arena, table.values, table.count, value_of(pool, rows, (int)i));
    sqlite3_finalize(schema);
    sqlite3_finalize(rows);
    return table;
}

static void insert(sqlite3 *db, const struct loaded *table)
{
    check(db, !sqlite3_exec(db, table->create, NULL, NULL, NULL));
    sqlite3_stmt *statement = prepare(db, table->insert);
    for (const struct value *value = table->values; value < table->values + table->count;) {
        for (int parameter = 1; parameter <= (int)table->width; parameter++, value++) {
            if (value->type == COLUMN_INT)
                sqlite3_bind_int64(statement, parameter, value->cell.i);
            else if (value->type == COLUMN_REAL)
                sqlite3_bind_double(statement, parameter, value->cell.r);
            else if (value->cell.t)
                sqlite3_bind_text(statement, parameter, value->cell.t->chars, (int)value->cell.t->size, SQLITE_STATIC);
            else
                sqlite3_bind_null(statement, parameter);
        }
        check(db, sqlite3_step(statement) == SQLITE_DONE);
        sqlite3_reset(statement);
    }
    sqlite3_finalize(statement);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        fatal("usage: bench_inserts RESULTS COPY TABLE...");
    struct arena *arena = arena_create();
    struct error error;
    size_t count = (size_t)argc - 3, rows = 0;
    struct loaded *tables = ARENA_ARRAY(arena, struct loaded, count);
    sqlite3 *db = NULL;
    check(db, !sqlite3_open_v2(argv[1], &db, SQLITE_OPEN_READONLY, NULL));
    for (size_t i = 0; i < count; i++) {
        tables[i] = load(arena, db, argv[i + 3]);
        rows += tables[i].count / tables[i].width;
    }
    sqlite3_close(db);

    int64_t start_ns = clock_monotonic_ns();
    check(db, !sqlite3_open_v2(argv[2], &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, NULL));
    check(db, !sqlite3_exec(db, "PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; BEGIN", NULL, NULL, NULL));
    for (size_t i = 0; i < count; i++)
        insert(db, &tables[i]);
    check(db, !sqlite3_exec(db, "COMMIT", NULL, NULL, NULL));
    sqlite3_close(db);
    int64_t inserted_ns = clock_monotonic_ns();
    if (!file_sync(argv[2], &error))
        fatal("%s", error.message);
    printf("{\"rows\": %zu, \"insert_ns\": %lld, \"sync_ns\": %lld}\n", rows, (long long)(inserted_ns - start_ns),
           (long long)(clock_monotonic_ns() - inserted_ns));
    arena_destroy(arena);
    return 0;
}
