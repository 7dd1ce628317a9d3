#include "recipes/custom/spill.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/file.h"

struct spill {
    struct sandbox *sandbox;
    const struct result *rows;
    size_t column_count;
    const char *scratch_folder;
    sqlite3 *db;
};

struct spill *spill_create(struct sandbox *sandbox, const struct result *rows, const struct table *model,
                           const char *scratch_folder)
{
    struct spill *spill = ARENA_NEW(sandbox->arena, struct spill);
    *spill = (struct spill){sandbox, rows, model->column_count, scratch_folder};
    return spill;
}

static bool failed(const struct spill *spill)
{
    return !spill->sandbox->has_failed && error_set(spill->sandbox->error, "cannot spill rows to %s: %s",
                                                    spill->scratch_folder, sqlite3_errmsg(spill->db));
}

static void close_spill(void *spill)
{
    sqlite3_close(((struct spill *)spill)->db);
}

static bool open_file(struct spill *spill)
{
    struct sandbox *sandbox = spill->sandbox;
    char *path = path_join(sandbox->arena, spill->scratch_folder, "msprof-cluster-XXXXXX");
    int fd = mkstemp(path);
    if (fd < 0)
        return error_errno(sandbox->error, errno, "cannot spill rows to %s", spill->scratch_folder);
    close(fd);
    int status = sqlite3_open_v2(path, &spill->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, "unix-none");
    unlink(path);
    arena_defer(sandbox->arena, close_spill, spill);
    if (status)
        return failed(spill);
    sandbox_watch(sandbox, spill->db);
    return true;
}

static bool insert_batch(sqlite3_stmt *insert, const struct table *batch)
{
    for (size_t row = 0; row < batch->row_count; row++) {
        for (size_t i = 0; i < batch->column_count; i++)
            sql_bind(insert, (int)i + 1, (struct value){batch->columns[i].type, batch->columns[i].cells[row]});
        if (sqlite3_step(insert) != SQLITE_DONE || sqlite3_reset(insert))
            return false;
    }
    return true;
}

static bool write_rows(struct spill *spill)
{
    struct buffer create = {.arena = spill->sandbox->arena}, add = create;
    buffer_puts(&create, "PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA locking_mode=EXCLUSIVE; BEGIN; "
                         "CREATE TABLE t (c0");
    buffer_puts(&add, "INSERT INTO t VALUES (?");
    for (size_t i = 1; i < spill->column_count; i++) {
        buffer_printf(&create, ", c%zu", i);
        buffer_puts(&add, ", ?");
    }
    buffer_puts(&create, ")");
    buffer_puts(&add, ")");
    sqlite3_stmt *insert = NULL;
    struct arena *scratch = arena_temporary(spill->sandbox->arena);
    bool ok = !sqlite3_exec(spill->db, buffer_string(&create), NULL, NULL, NULL) &&
              !sqlite3_prepare_v2(spill->db, buffer_string(&add), -1, &insert, NULL);
    for (size_t batch = 0; ok && batch < spill->rows->batch_count; batch++, arena_reset(scratch))
        ok = insert_batch(insert, spill->rows->batch(spill->rows, batch, scratch));
    ok = ok || failed(spill);
    sqlite3_finalize(insert);
    arena_destroy(scratch);
    return ok;
}

/* Each access has an index, which holds the rowid after the keys. So the file does the sorting. */
static bool prepare(struct spill *spill, struct spill_cursor *cursor, const struct access *access)
{
    struct arena *arena = spill->sandbox->arena;
    struct arena_mark mark = arena_mark(arena);
    struct buffer keys = {.arena = arena}, tests = keys;
    for (size_t i = 0; i < access->key_count; i++) {
        buffer_printf(&keys, "%sc%zu%s", i ? ", " : "", access->keys[i].column,
                      access->keys[i].descending ? " DESC" : "");
        buffer_printf(&tests, " %s c%zu IS ?", i ? "AND" : "WHERE", access->keys[i].column);
    }
    const char *list = buffer_string(&keys), *select = "SELECT rowid, * FROM t ORDER BY rowid";
    const char *index = arena_printf(arena, "CREATE INDEX IF NOT EXISTS \"%s\" ON t (%s)", list, list);
    if (access->key_count)
        select = arena_printf(arena, "SELECT rowid, * FROM t INDEXED BY \"%s\"%s ORDER BY %s, rowid", list,
                              access->is_lookup ? buffer_string(&tests) : "", list);
    sqlite3_finalize(cursor->statement);
    *cursor = (struct spill_cursor){.access = *access};
    bool ok = !(access->key_count && sqlite3_exec(spill->db, index, NULL, NULL, NULL)) &&
              !sqlite3_prepare_v2(spill->db, select, -1, &cursor->statement, NULL);
    arena_rewind(arena, mark);
    return ok || failed(spill);
}

bool spill_start(struct spill *spill, struct spill_cursor *cursor, const struct access *access,
                 const struct value *keys)
{
    if (!spill->db && !(open_file(spill) && write_rows(spill)))
        return false;
    if ((!cursor->statement || !access_has_same_keys(&cursor->access, access)) && !prepare(spill, cursor, access))
        return false;
    sqlite3_reset(cursor->statement);
    for (size_t i = 0; access->is_lookup && i < access->key_count; i++)
        sql_bind(cursor->statement, (int)i + 1, keys[i]);
    return spill_advance(spill, cursor);
}

bool spill_advance(struct spill *spill, struct spill_cursor *cursor)
{
    int status = sqlite3_step(cursor->statement);
    cursor->has_row = status == SQLITE_ROW;
    return cursor->has_row || status == SQLITE_DONE || failed(spill);
}
