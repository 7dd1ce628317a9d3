#include "output/result_insert.h"

#include <errno.h>

#include "base/interrupt.h"
#include "base/parallel.h"
#include "base/select.h"
#include "output/pages/filler.h"

enum { ENOUGH_ROWS = 8192, FEWEST_ROWS_TO_FILL = 2048 };

struct relay {
    struct sqlite_writer *writer;
    struct filler *filler; /* while the writer is paused */
    const struct result *result;
    size_t batch;
    const struct table *rows, *next_rows;
    struct arena *next_arena;
    struct error *error;
    bool ok;
};

/* Ranks' batches may be a few rows each, and statements are best prepared for many. NULL after the last. */
static const struct table *fetch(struct relay *relay, struct arena *arena)
{
    const struct result *result = relay->result;
    struct table_list batches = {0};
    for (size_t rows = 0; rows < ENOUGH_ROWS && relay->batch < result->batch_count;
         rows += batches.items[batches.count - 1]->row_count)
        ARENA_PUSH(arena, batches.items, batches.count, result->batch(result, relay->batch++, arena));
    return batches.count ? table_concat(arena, batches.items, batches.count) : NULL;
}

static bool filling_failed(const struct relay *relay)
{
    return error_errno(relay->error, errno, "cannot write %s", relay->writer->shown_path);
}

/* Laying out a long table's pages ourselves takes a quarter of the time that inserting its rows does. */
static bool try_filling(struct relay *relay, struct arena *arena)
{
    struct sqlite_writer *writer = relay->writer;
    if (relay->rows->row_count < FEWEST_ROWS_TO_FILL || !filler_takes(relay->rows))
        return true;
    sqlite3_stmt *root = NULL;
    bool ok = (!sqlite3_prepare_v2(writer->db, "SELECT rootpage FROM sqlite_master WHERE type = 'table' AND name = ?",
                                   -1, &root, NULL) &&
               !sqlite3_bind_text(root, 1, relay->result->spec->table, -1, SQLITE_STATIC) &&
               sqlite3_step(root) == SQLITE_ROW) ||
              sqlite_writer_error(writer, relay->error);
    uint32_t page = ok ? (uint32_t)sqlite3_column_int64(root, 0) : 0;
    sqlite3_finalize(root);
    return ok && sqlite_writer_pause(writer, relay->error) &&
           ((relay->filler = filler_open(arena, writer->path, page, relay->rows)) ||
            sqlite_writer_resume(writer, relay->error));
}

static void insert_or_fetch(void *context, size_t index, size_t thread)
{
    (void)thread;
    struct relay *relay = context;
    if (index)
        relay->next_rows = fetch(relay, relay->next_arena);
    else if (relay->filler)
        relay->ok = (filler_add(relay->filler, relay->rows) || filling_failed(relay)) && interrupt_check(relay->error);
    else
        relay->ok = sqlite_writer_insert(relay->writer, relay->result->spec->table, relay->rows, relay->error);
}

bool result_insert(struct sqlite_writer *writer, const struct result *result, size_t threads, struct error *error)
{
    struct arena *arenas[] = {arena_create(), arena_create()}, *lasting = arena_create();
    struct relay relay = {writer, NULL, result, .error = error};
    relay.rows = fetch(&relay, arenas[0]);
    relay.ok = sqlite_writer_create(writer, result->spec->table, relay.rows, error) && try_filling(&relay, lasting);
    for (size_t turn = 1; relay.ok && relay.rows; relay.rows = relay.next_rows, turn++) {
        arena_reset(relay.next_arena = arenas[turn % 2]);
        parallel_for(relay.batch < result->batch_count ? threads : 1, 2, insert_or_fetch, &relay);
    }
    if (relay.ok && relay.filler)
        relay.ok = (filler_finish(relay.filler) || filling_failed(&relay)) && sqlite_writer_resume(writer, error);
    arena_destroy(lasting);
    arena_destroy(arenas[0]);
    arena_destroy(arenas[1]);
    return relay.ok && (!result->spec->then_sql || sqlite_writer_exec(writer, error, "%s", result->spec->then_sql));
}
