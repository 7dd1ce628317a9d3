#include "output/result_insert.h"

#include "base/parallel.h"
#include "base/select.h"

struct relay {
    struct sqlite_writer *writer;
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
    enum { ENOUGH_ROWS = 8192 };
    const struct result *result = relay->result;
    struct table_list batches = {0};
    for (size_t rows = 0; rows < ENOUGH_ROWS && relay->batch < result->batch_count;
         rows += batches.items[batches.count - 1]->row_count)
        ARENA_PUSH(arena, batches.items, batches.count, result->batch(result, relay->batch++, arena));
    return batches.count ? table_concat(arena, batches.items, batches.count) : NULL;
}

static void insert_or_fetch(void *context, size_t index, size_t thread)
{
    (void)thread;
    struct relay *relay = context;
    if (index)
        relay->next_rows = fetch(relay, relay->next_arena);
    else
        relay->ok = sqlite_writer_insert(relay->writer, relay->result->spec->table, relay->rows, relay->error);
}

bool result_insert(struct sqlite_writer *writer, const struct result *result, size_t threads, struct error *error)
{
    struct arena *arenas[] = {arena_create(), arena_create()};
    struct relay relay = {writer, result, .error = error};
    relay.rows = fetch(&relay, arenas[0]);
    relay.ok = sqlite_writer_create(writer, result->spec->table, relay.rows, error);
    for (size_t turn = 1; relay.ok && relay.rows; relay.rows = relay.next_rows, turn++) {
        arena_reset(relay.next_arena = arenas[turn % 2]);
        parallel_for(relay.batch < result->batch_count ? threads : 1, 2, insert_or_fetch, &relay);
    }
    arena_destroy(arenas[0]);
    arena_destroy(arenas[1]);
    return relay.ok && (!result->spec->then_sql || sqlite_writer_exec(writer, error, "%s", result->spec->then_sql));
}
