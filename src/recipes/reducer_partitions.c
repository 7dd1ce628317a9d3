/* Reducing a keyed table one partition at a time, in parallel. */
#include "base/interrupt.h"
#include "base/parallel.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/stream.h"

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
    const struct table *partition = stream_unpack(scratch, &work->stream, first, interrupt_pending() ? first : end);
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
    struct combination work = {stream_find(reducer, name), .table_count = count, .fold = fold, .context = context};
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
    return table_sort(reducer->arena, table, stream_find(reducer, name).pieces[0].table->key);
}
