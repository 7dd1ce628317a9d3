/* Results that go from the partials to the writers a batch at a time. */
#include "base/bisect.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/stream.h"

struct sorted_stream {
    struct stream stream;
    int64_t *ends;   /* the number of rows up to each piece's end */
    uint32_t *order; /* of those rows */
    size_t batch_rows;
};

/* One sweep over the ranks, as jumping about in the spill file would map a page anew for every cell. */
static const struct table *sorted_batch(const struct result *result, size_t index, struct arena *arena)
{
    enum { ROWS_A_LOOK = 1024 }; /* each may map 64 KiB of the spill file */
    const struct sorted_stream *sorted = result->context;
    const struct stream *stream = &sorted->stream;
    size_t first = index * sorted->batch_rows, count = MIN_OF(stream->row_count - first, sorted->batch_rows);
    struct table *wanted = table_with_rows(arena, "wanted", count);
    int64_t *rows = table_add_ints(wanted, "row");
    for (size_t i = 0; i < count; i++)
        rows[i] = sorted->order[first + i];
    const uint32_t *sweep = table_order(arena, wanted, "row");
    struct table *table = packed_new_table(arena, stream->pieces[0].table, count);
    struct text_pool *pool = NULL;
    uint32_t *places = ARENA_ARRAY(arena, uint32_t, count);
    for (uint32_t i = 0, at = 0; i < count; i++) {
        int64_t row = rows[sweep[i]];
        if (sorted->ends[at] <= row)
            at = (uint32_t)ints_count_at_most(sorted->ends, stream->count, row);
        if (i % ROWS_A_LOOK == 0)
            store_release_pages(stream->store);
        piece_append_rows(stream->store, &stream->pieces[at], (size_t)(row - (at ? sorted->ends[at - 1] : 0)), 1, table,
                          &pool);
        places[sweep[i]] = i;
    }
    return table_take(arena, table, places, count);
}

void reduce_pass_sorted(struct reducer *reducer, const struct result_spec *spec, const char *name, const char *key)
{
    struct sorted_stream *sorted = ARENA_NEW(reducer->arena, struct sorted_stream);
    const struct stream *stream = &sorted->stream;
    sorted->stream = stream_find(reducer, name);
    if (!stream->row_count)
        return;
    struct arena *scratch = arena_temporary(reducer->arena);
    const struct table *model = packed_new_table(scratch, stream->pieces[0].table, 0);
    size_t column = (size_t)(table_column(model, key + (*key == '-')) - model->columns);
    struct table *keys = NULL;
    sorted->ends = ARENA_ARRAY(reducer->arena, int64_t, stream->count);
    for (size_t i = 0; i < stream->count; i++) {
        struct packed_table only = *stream_visit(stream, i)->table;
        only.columns += column;
        only.column_count = 1;
        keys = keys ? keys : packed_new_table(scratch, &only, stream->row_count);
        packed_append_rows(&only, stream->pieces[i].bytes, 0, only.row_count, keys);
        sorted->ends[i] = (int64_t)keys->row_count;
    }
    sorted->order = arena_copy(reducer->arena, table_order(scratch, keys, key), stream->row_count, sizeof(uint32_t));
    enum { FEWEST_ROWS = 2048, MEMORY_A_CELL = 512 }; /* two writers hold two batches each, twice over: an eighth */
    size_t fitting = reducer->memory_bytes / MEMORY_A_CELL / model->column_count;
    sorted->batch_rows = MAX_OF(store_spilled_bytes(stream->store) ? fitting : 0, (size_t)FEWEST_ROWS);
    arena_destroy(scratch);
    ARENA_PUSH(reducer->arena, reducer->results.tables, reducer->results.table_count,
               (struct result){spec, (stream->row_count - 1) / sorted->batch_rows + 1, sorted_batch, sorted});
}

static const struct table *batch_of_rank(const struct result *result, size_t index, struct arena *arena)
{
    const struct stream *stream = result->context;
    store_release_pages(stream->store);
    return table_select(arena, packed_unpack(arena, stream->pieces[index].table, stream->pieces[index].bytes),
                        stream->columns);
}

static const struct table *batch_of_bucket(const struct result *result, size_t index, struct arena *arena)
{
    const struct stream *stream = result->context;
    store_release_pages(stream->store);
    return stream->combine(arena, stream_unpack(arena, stream, index, index + 1), stream->context);
}

static void pass_stream(struct reducer *reducer, const struct result_spec *spec, struct stream stream)
{
    struct result result = {spec, stream.combine ? BUCKETS : stream.count,
                            stream.combine ? batch_of_bucket : batch_of_rank,
                            arena_copy(reducer->arena, &stream, 1, sizeof stream)};
    if (stream.row_count)
        ARENA_PUSH(reducer->arena, reducer->results.tables, reducer->results.table_count, result);
}

void reduce_pass(struct reducer *reducer, const struct result_spec *spec, const char *name)
{
    reduce_pass_columns(reducer, spec, name, NULL);
}

void reduce_pass_columns(struct reducer *reducer, const struct result_spec *spec, const char *name, const char *columns)
{
    struct stream stream = stream_find(reducer, name);
    stream.columns = columns;
    pass_stream(reducer, spec, stream);
}

void reduce_pass_partitions(struct reducer *reducer, const struct result_spec *spec, const char *name,
                            partition_combiner *combine, const void *context)
{
    struct stream stream = stream_find(reducer, name);
    stream.combine = combine;
    stream.context = context;
    pass_stream(reducer, spec, stream);
}
