#include "coordinator/pieces.h"

#include "base/select.h"

static struct table_list put_end_to_end(struct arena *arena, const struct answer *pieces, size_t count)
{
    struct table_list tables = {0};
    const struct table **parts = ARENA_ARRAY(arena, const struct table *, count);
    for (size_t i = 0; i < pieces[0].partial->table_count; i++) {
        const struct packed_table *first = &pieces[0].partial->tables[i];
        for (size_t piece = 0; piece < count; piece++) {
            const struct packed_table *part = partial_table(pieces[piece].partial, first->name);
            if (!part || !packed_alike(part, first))
                fatal("the pieces of a rank emitted %s with different columns", first->name);
            parts[piece] = packed_unpack(arena, part, pieces[piece].partial->bytes);
        }
        table_list_put(arena, &tables, first->name, table_concat(arena, parts, count));
    }
    return tables;
}

bool pieces_join(const struct wave_run *run, size_t task, const struct location *location, const struct answer *pieces,
                 struct answer *whole, struct error *error)
{
    for (size_t piece = 0; piece < location->devices.count; piece++) {
        *whole = pieces[piece];
        if (!whole->partial || whole->partial->header.status != RANK_OK)
            return true;
    }
    const struct task *asked = &run->wave->tasks[task];
    struct arena *arena = arena_create();
    struct table_list inputs = put_end_to_end(arena, pieces, location->devices.count);
    struct mapper mapper = {arena,          location->rank, asked->flags, error,
                            run->wave->job, asked->recipe,  location,     &inputs};
    bool ok = task_round(asked)->join(&mapper);
    if (ok) {
        size_t size; /* every piece scanned the same tables, so the first one's notes are the rank's */
        const char *bytes =
            partial_encode(arena, &pieces[0].partial->header, mapper.emitted, mapper.emitted_count, &size);
        ok = (whole->partial = store_add(run->store, bytes, size, error)) != NULL;
    }
    arena_destroy(arena);
    return ok;
}
