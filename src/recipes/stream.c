#include "recipes/stream.h"

#include "base/select.h"

struct stream stream_find(const struct reducer *reducer, const char *name)
{
    struct stream stream = {reducer->store, ARENA_ARRAY(reducer->arena, struct piece, reducer->partial_count)};
    for (size_t i = 0; i < reducer->partial_count; i++) {
        const struct packed_table *table = partial_table(reducer->partials[i], name);
        if (!table)
            continue;
        if (stream.count && !packed_alike(table, stream.pieces[0].table))
            fatal("rank %lld emitted %s with other columns than the ranks before it",
                  (long long)reducer->partials[i]->header.rank, name);
        stream.pieces[stream.count++] = (struct piece){table, reducer->partials[i]->bytes};
        stream.row_count += table->row_count;
        stream.size_bytes += table->size_bytes + table->row_count * table->column_count * sizeof(union cell);
    }
    return stream;
}

/* Touching a piece maps its neighbours too, so one pass over thousands of ranks would map the whole spill file. */
const struct piece *stream_visit(const struct stream *stream, size_t index)
{
    enum { PIECES_A_LOOK = 256 };
    if (index % PIECES_A_LOOK == PIECES_A_LOOK - 1)
        store_release_pages(stream->store);
    return &stream->pieces[index];
}

/* Texts that were left in the spill file would keep all of it mapped. */
void piece_append_rows(const struct store *store, const struct piece *piece, size_t first, size_t count,
                       struct table *table, struct text_pool **pool)
{
    packed_append_rows(piece->table, piece->bytes, first, count, table);
    if (store_spilled_bytes(store))
        table_own_texts(table, table->row_count - count, pool);
}

struct table *stream_unpack(struct arena *arena, const struct stream *stream, size_t first, size_t end)
{
    size_t *bounds = ARENA_ARRAY(arena, size_t, 2 * stream->count), row_count = 0;
    for (size_t i = 0; i < stream->count; i++) {
        const struct piece *piece = stream_visit(stream, i);
        bounds[2 * i] = packed_bucket_start(piece->table, piece->bytes, first);
        row_count += bounds[2 * i + 1] = packed_bucket_start(piece->table, piece->bytes, end) - bounds[2 * i];
    }
    struct table *table = packed_new_table(arena, stream->pieces[0].table, row_count);
    struct text_pool *pool = NULL;
    for (size_t i = 0; i < stream->count; i++) {
        const struct piece *piece = stream_visit(stream, i);
        if (bounds[2 * i + 1])
            piece_append_rows(stream->store, piece, bounds[2 * i], bounds[2 * i + 1], table, &pool);
    }
    return table;
}
