#include "recipes/communication/matrix_samples.h"

#include <strings.h>

#include "base/aggregate.h"
#include "base/select.h"
#include "base/sort.h"

#define SERIES "step, type, kind, group_name, src_rank, dst_rank"

static const struct text *kind_of(struct text_pool *pool, const struct text *name, bool is_text)
{
    /* The first word that occurs, so that reduceScatter counts as reduce. */
    static const char *const WORDS[] = {"send",    "reduce",    "invalid", "broadcast", "allreduce",
                                        "receive", "allgather", "scatter", "alltoall",  "batchsendrecv"};
    for (const char *at = name->chars; is_text && *at; at++)
        for (size_t i = 0; i < COUNT_OF(WORDS); i++)
            if ((*at | 0x20) == *WORDS[i] && !strncasecmp(at, WORDS[i], strlen(WORDS[i])))
                return text_intern(pool, WORDS[i], strlen(WORDS[i]));
    const char *end = strstr(name->chars, "__");
    return text_intern(pool, name->chars, end ? (size_t)(end - name->chars) : name->size);
}

struct table *matrix_samples(struct arena *arena, const struct table *links, bool is_text)
{
    static const char *const SAMPLES[] = {"top1", "middle", "bottom1", "bottom2", "bottom3"};
    struct table *named = table_select(arena, links, NULL);
    struct text_pool *pool = text_pool_create(arena);
    const struct text **names = table_texts(links, "hccl_op_name"), **kinds = table_add_texts(named, "kind");
    for (size_t row = 0; row < links->row_count; row++)
        kinds[row] = kind_of(pool, names[row], is_text);
    table_add_column(named, "op_name", COLUMN_TEXT, (union cell *)names);
    named = table_sort(arena, named, is_text ? "-bandwidth" : "bandwidth");

    struct groups series = groups_find(arena, named, SERIES);
    struct group_rows list = groups_list_rows(arena, &series);
    struct table *totals = groups_aggregate(
        arena, &series, named, SERIES,
        "transport_type=first(transport_type), transit_size=sum(transit_size), transit_time=sum(transit_time)");
    table_add_texts(totals, "op_name");
    const struct text **total_names = table_add_texts(totals, "hccl_op_name");
    uint32_t *rows = ARENA_ARRAY(arena, uint32_t, series.count * COUNT_OF(SAMPLES));
    const struct text **labels = ARENA_ARRAY(arena, const struct text *, series.count *COUNT_OF(SAMPLES));
    size_t count = 0;
    for (size_t group = 0; group < series.count; group++) {
        const char *kind = table_texts(totals, "kind")[group]->chars;
        size_t size = series.sizes[group], places[] = {0, size / 2, size - 1, size - 2, size - 3};
        total_names[group] = text_printf(arena, "%s-total", kind);
        for (size_t i = 0; i < COUNT_OF(SAMPLES) && places[i] < size; i++, count++) {
            rows[count] = list.rows[list.starts[group] + places[i]];
            labels[count] = text_printf(arena, "%s-%s", kind, SAMPLES[i]);
        }
    }
    struct table *samples = table_take(arena, named, rows, count);
    table_add_column(samples, "hccl_op_name", COLUMN_TEXT, (union cell *)labels);
    const struct table *parts[] = {table_select(arena, samples, LINK_COLUMNS), totals};
    return table_concat(arena, parts, 2);
}
