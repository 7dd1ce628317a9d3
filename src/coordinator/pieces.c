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

/* A piece of a raw rank reads, and so reports on, its own device alone. */
static struct partial_header merge_headers(struct arena *arena, const struct answer *pieces, size_t count)
{
    struct reading notes = {arena};
    struct partial_header header = {0};
    for (size_t piece = count; piece--;)
        if (pieces[piece].partial->header.status == RANK_OK)
            header = pieces[piece].partial->header;
    for (size_t piece = 0; piece < count; piece++)
        for (size_t i = 0; i < pieces[piece].partial->header.note_count; i++)
            reading_note(&notes, "%s", pieces[piece].partial->header.notes[i]);
    header.notes = notes.notes;
    header.note_count = notes.note_count;
    return header;
}

bool pieces_join(const struct wave_run *run, size_t task, const struct location *location, const struct answer *pieces,
                 struct answer *whole, struct error *error)
{
    size_t count = location->devices.count, full_count = 0;
    for (size_t piece = 0; piece < count; piece++) {
        *whole = pieces[piece];
        enum rank_status status = whole->partial ? whole->partial->header.status : RANK_FAILED;
        if (status != RANK_OK && status != RANK_LACKING)
            return true;
        full_count += status == RANK_OK;
    }
    if (!full_count)
        return true;
    const struct task *asked = &run->wave->tasks[task];
    struct arena *arena = arena_create();
    struct answer *full = ARENA_ARRAY(arena, struct answer, full_count), *next = full;
    for (size_t piece = 0; piece < count; piece++)
        if (pieces[piece].partial->header.status == RANK_OK)
            *next++ = pieces[piece];
    struct table_list inputs = put_end_to_end(arena, full, full_count);
    struct mapper mapper = {arena,          location->rank, asked->flags, error,
                            run->wave->job, asked->recipe,  location,     &inputs};
    bool ok = task_round(asked)->join(&mapper);
    if (ok) {
        size_t size;
        struct partial_header header = merge_headers(arena, pieces, count);
        const char *bytes = partial_encode(arena, &header, mapper.emitted, mapper.emitted_count, &size);
        ok = (whole->partial = store_add(run->store, bytes, size, error)) != NULL;
    }
    arena_destroy(arena);
    return ok;
}
