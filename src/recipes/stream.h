/* The inside of recipes/reducer.h: one emitted table, on every rank that has it. */
#pragma once

#include "recipes/reducer.h"

struct stream {
    const struct store *store;
    struct piece {
        const struct packed_table *table;
        const char *bytes;
    } * pieces;
    size_t count, row_count, size_bytes;
    const char *columns; /* these three say what is done to a batch that is passed to the writers */
    partition_combiner *combine;
    const void *context;
};

struct stream stream_find(const struct reducer *reducer, const char *name);
/* For a pass over all the pieces. */
const struct piece *stream_visit(const struct stream *stream, size_t index);
/* The rows of these buckets, on every rank. */
struct table *stream_unpack(struct arena *arena, const struct stream *stream, size_t first, size_t end);
/* For a table with the rows of many ranks. `*pool` starts as NULL. */
void piece_append_rows(const struct store *store, const struct piece *piece, size_t first, size_t count,
                       struct table *table, struct text_pool **pool);
