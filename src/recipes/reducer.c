#include "recipes/reducer.h"

#include "base/bisect.h"
#include "base/interrupt.h"
#include "base/parallel.h"
#include "base/select.h"
#include "base/sort.h"

/* One emitted table, on every rank that has it. */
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

static struct stream find_stream(const struct reducer *reducer, const char *name)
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
static const struct piece *visit_piece(const struct stream *stream, size_t index)
{
    enum { PIECES_A_LOOK = 256 };
    if (index % PIECES_A_LOOK == PIECES_A_LOOK - 1)
        store_release_pages(stream->store);
    return &stream->pieces[index];
}

/* For a table with the rows of many ranks. Texts that were left in the spill file would keep all of it mapped. */
static void append_rows(const struct store *store, const struct piece *piece, size_t first, size_t count,
                        struct table *table, struct text_pool **pool)
{
    packed_append_rows(piece->table, piece->bytes, first, count, table);
    if (store_spilled_bytes(store))
        table_own_texts(table, table->row_count - count, pool);
}

static struct table *unpack_buckets(struct arena *arena, const struct stream *stream, size_t first, size_t end)
{
    size_t *bounds = ARENA_ARRAY(arena, size_t, 2 * stream->count), row_count = 0;
    for (size_t i = 0; i < stream->count; i++) {
        const struct piece *piece = visit_piece(stream, i);
        bounds[2 * i] = packed_bucket_start(piece->table, piece->bytes, first);
        row_count += bounds[2 * i + 1] = packed_bucket_start(piece->table, piece->bytes, end) - bounds[2 * i];
    }
    struct table *table = packed_new_table(arena, stream->pieces[0].table, row_count);
    struct text_pool *pool = NULL;
    for (size_t i = 0; i < stream->count; i++) {
        const struct piece *piece = visit_piece(stream, i);
        if (bounds[2 * i + 1])
            append_rows(stream->store, piece, bounds[2 * i], bounds[2 * i + 1], table, &pool);
    }
    return table;
}

struct table *reduce_gather(struct reducer *reducer, const char *name)
{
    struct stream stream = find_stream(reducer, name);
    return stream.count ? unpack_buckets(reducer->arena, &stream, 0, BUCKETS) : NULL;
}

struct table *reduce_of_rank(const struct reducer *reducer, struct arena *arena, const char *name, int64_t rank)
{
    size_t index = rank_set_index(reducer->ranks, rank);
    if (index >= reducer->partial_count)
        return NULL;
    const struct packed_table *table = partial_table(reducer->partials[index], name);
    return table ? packed_unpack(arena, table, reducer->partials[index]->bytes) : NULL;
}

struct table *reduce_rows_of_rank(const struct reducer *reducer, struct arena *arena, const char *name, int64_t rank,
                                  size_t first, size_t count)
{
    size_t index = rank_set_index(reducer->ranks, rank);
    const struct packed_table *packed =
        index < reducer->partial_count ? partial_table(reducer->partials[index], name) : NULL;
    if (!packed || first > packed->row_count)
        return NULL;
    count = MIN_OF(count, packed->row_count - first);
    struct table *table = packed_new_table(arena, packed, count);
    packed_append_rows(packed, reducer->partials[index]->bytes, first, count, table);
    return table;
}

struct table *reduce_gather_rows(const struct reducer *reducer, struct arena *arena, const char *name,
                                 const size_t *firsts, const size_t *counts)
{
    size_t total = 0;
    for (size_t i = 0; i < reducer->partial_count; i++)
        total += counts[i];
    struct table *table = NULL;
    struct text_pool *pool = NULL;
    for (size_t i = 0; i < reducer->partial_count; i++) {
        const struct packed_table *packed = partial_table(reducer->partials[i], name);
        if (!packed || firsts[i] + counts[i] > packed->row_count)
            fatal("rank %lld emitted too few rows of %s", (long long)reducer->partials[i]->header.rank, name);
        table = table ? table : packed_new_table(arena, packed, total);
        append_rows(reducer->store, &(struct piece){packed, reducer->partials[i]->bytes}, firsts[i], counts[i], table,
                    &pool);
    }
    store_release_pages(reducer->store);
    return table;
}

struct combination {
    struct stream stream;
    size_t count, table_count;
    partition_folder *fold;
    const void *context;
    struct arena **scratch, **kept; /* for each thread */
    const struct table **outputs;   /* for each table, of each partition */
};

/* Small enough for the CPU's cache where the ranks have rows enough to share out, and always for the memory budget. */
static size_t partition_count(const struct reducer *reducer, const struct stream *stream)
{
    enum { CACHED_BYTES = 512 << 10, FEWEST_ROWS_A_PIECE = 32, WORKING_SPACE = 8 };
    size_t count = MIN_OF(stream->size_bytes / CACHED_BYTES,
                          MAX_OF(4 * reducer->threads - 1, stream->row_count / stream->count / FEWEST_ROWS_A_PIECE));
    count = MAX_OF(count, stream->size_bytes * WORKING_SPACE * reducer->threads / reducer->memory_bytes);
    return MIN_OF(count + 1, (size_t)BUCKETS);
}

static void combine_partition(void *context, size_t index, size_t thread)
{
    const struct combination *work = context;
    struct arena *scratch = work->scratch[thread];
    size_t first = BUCKETS * index / work->count, end = BUCKETS * (index + 1) / work->count;
    const struct table *partition = unpack_buckets(scratch, &work->stream, first, interrupt_pending() ? first : end);
    struct table **tables = ARENA_ARRAY(scratch, struct table *, work->table_count);
    work->fold(scratch, partition, work->context, tables);
    for (size_t i = 0; i < work->table_count; i++)
        work->outputs[i * work->count + index] = table_copy(work->kept[thread], tables[i]);
    arena_reset(scratch);
    store_release_pages(work->stream.store);
}

bool reduce_fold(struct reducer *reducer, const char *name, partition_folder *fold, const void *context,
                 struct table **tables, size_t count)
{
    struct arena *arena = reducer->arena;
    struct combination work = {find_stream(reducer, name), .table_count = count, .fold = fold, .context = context};
    if (!work.stream.count)
        return false;
    if (!work.stream.pieces[0].table->key)
        fatal("%s was emitted without a key, so it has no partitions", name);
    work.count = partition_count(reducer, &work.stream);
    size_t threads = MIN_OF(reducer->threads, work.count);
    work.outputs = ARENA_ARRAY(arena, const struct table *, count *work.count);
    work.scratch = ARENA_ARRAY(arena, struct arena *, threads);
    work.kept = ARENA_ARRAY(arena, struct arena *, threads);
    for (size_t thread = 0; thread < threads; thread++) {
        work.scratch[thread] = arena_temporary(arena);
        work.kept[thread] = arena_child(arena);
    }
    parallel_for(threads, work.count, combine_partition, &work);
    for (size_t thread = 0; thread < threads; thread++)
        arena_destroy(work.scratch[thread]);
    for (size_t i = 0; i < count; i++)
        tables[i] = table_concat(arena, work.outputs + i * work.count, work.count);
    return true;
}

struct combiner {
    partition_combiner *combine;
    const void *context;
};

static void fold_into_one(struct arena *arena, const struct table *partition, const void *context,
                          struct table **tables)
{
    const struct combiner *combiner = context;
    tables[0] = combiner->combine(arena, partition, combiner->context);
}

struct table *reduce_partitions(struct reducer *reducer, const char *name, partition_combiner *combine,
                                const void *context)
{
    struct table *table;
    if (!reduce_fold(reducer, name, fold_into_one, &(struct combiner){combine, context}, &table, 1))
        return NULL;
    return table_sort(reducer->arena, table, find_stream(reducer, name).pieces[0].table->key);
}

struct table *reduce_earlier(struct reducer *reducer, const char *table)
{
    for (size_t i = 0; i < reducer->earlier_count; i++) {
        const struct result *result = results_find(reducer->earlier[i], table);
        if (result)
            return result_whole(reducer->arena, result);
    }
    return NULL;
}

void reduce_send(struct reducer *reducer, const char *name, const struct table *table)
{
    table_list_put(reducer->arena, &reducer->sent, name, table);
}

void reduce_choose_ranks(struct reducer *reducer, const int64_t *ranks, size_t count)
{
    reducer->chosen = ARENA_NEW(reducer->arena, struct rank_set);
    *reducer->chosen = rank_set_of(reducer->arena, ranks, count);
}

void reduce_result(struct reducer *reducer, const struct result_spec *spec, const struct table *table)
{
    if (table && table->row_count)
        ARENA_PUSH(reducer->arena, reducer->results.tables, reducer->results.table_count,
                   result_of_table(spec, table_select(reducer->arena, table, NULL)));
}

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
        append_rows(stream->store, &stream->pieces[at], (size_t)(row - (at ? sorted->ends[at - 1] : 0)), 1, table,
                    &pool);
        places[sweep[i]] = i;
    }
    return table_take(arena, table, places, count);
}

void reduce_pass_sorted(struct reducer *reducer, const struct result_spec *spec, const char *name, const char *key)
{
    struct sorted_stream *sorted = ARENA_NEW(reducer->arena, struct sorted_stream);
    const struct stream *stream = &sorted->stream;
    sorted->stream = find_stream(reducer, name);
    if (!stream->row_count)
        return;
    struct arena *scratch = arena_temporary(reducer->arena);
    const struct table *model = packed_new_table(scratch, stream->pieces[0].table, 0);
    size_t column = (size_t)(table_column(model, key + (*key == '-')) - model->columns);
    struct table *keys = NULL;
    sorted->ends = ARENA_ARRAY(reducer->arena, int64_t, stream->count);
    for (size_t i = 0; i < stream->count; i++) {
        struct packed_table only = *visit_piece(stream, i)->table;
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
    return stream->combine(arena, unpack_buckets(arena, stream, index, index + 1), stream->context);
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
    struct stream stream = find_stream(reducer, name);
    stream.columns = columns;
    pass_stream(reducer, spec, stream);
}

void reduce_pass_partitions(struct reducer *reducer, const struct result_spec *spec, const char *name,
                            partition_combiner *combine, const void *context)
{
    struct stream stream = find_stream(reducer, name);
    stream.combine = combine;
    stream.context = context;
    pass_stream(reducer, spec, stream);
}

void reduce_file_spooled(struct reducer *reducer, const char *path, spool_filler *fill, const void *context)
{
    ARENA_PUSH(reducer->arena, reducer->results.files, reducer->results.file_count,
               (struct result_file){path, .fill = fill, .context = context});
}

void reduce_file_csv(struct reducer *reducer, const char *path, const struct table *table)
{
    static const struct result_spec PLAIN = {.unit = CSV_AS_IS};
    struct result *csv = ARENA_NEW(reducer->arena, struct result);
    *csv = result_of_table(&PLAIN, table);
    ARENA_PUSH(reducer->arena, reducer->results.files, reducer->results.file_count,
               (struct result_file){path, .csv = csv});
}

void reduce_file(struct reducer *reducer, const char *path, const char *bytes, size_t size)
{
    ARENA_PUSH(reducer->arena, reducer->results.files, reducer->results.file_count,
               (struct result_file){path, bytes, size});
}

void reduce_say(struct reducer *reducer, const struct table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct remark remark = {arena_vprintf(reducer->arena, format, arguments), table};
    va_end(arguments);
    ARENA_PUSH(reducer->arena, reducer->results.remarks, reducer->results.remark_count, remark);
}

void reduce_note(struct reducer *reducer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *note = arena_vprintf(reducer->arena, format, arguments);
    va_end(arguments);
    ARENA_PUSH(reducer->arena, reducer->results.notes, reducer->results.note_count, note);
}
