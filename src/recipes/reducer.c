#include "recipes/reducer.h"

#include "base/select.h"
#include "recipes/stream.h"

struct table *reduce_gather(struct reducer *reducer, const char *name)
{
    struct stream stream = stream_find(reducer, name);
    return stream.count ? stream_unpack(reducer->arena, &stream, 0, BUCKETS) : NULL;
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
        piece_append_rows(reducer->store, &(struct piece){packed, reducer->partials[i]->bytes}, firsts[i], counts[i],
                          table, &pool);
    }
    store_release_pages(reducer->store);
    return table;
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
