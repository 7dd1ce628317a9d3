#include "recipes/communication/step_trace.h"

#include "base/aggregate.h"
#include "base/join.h"
#include "base/select.h"
#include "recipes/communication/rank_lists.h"
#include "recipes/communication/step_times.h"

#define AS_NAME(name, heading) ", " #name
#define AS_MAXIMUM(name, heading) ", " #name "=max(" #name ")"
#define AS_HEADING(name, heading) heading,

static const char *const INDEXES[] = {"dp_index", "pp_index", "tp_index"};
static const char *const HEADINGS[] = {"Step",     "Type",    "Index", STEP_TIMES(AS_HEADING) "DP Index",
                                       "PP Index", "TP Index"};

static void set_indexes(struct table *rows, const char *value)
{
    for (size_t i = 0; i < COUNT_OF(INDEXES); i++)
        table_add_constant(rows, INDEXES[i], TEXT(text_of(rows->arena, value)));
}

static struct table *rank_rows(struct arena *arena, const struct table *times, const struct parallelism *sizes)
{
    struct table *rows = table_select(arena, times, NULL);
    table_add_constant(rows, "type", TEXT(text_of(arena, "rank")));
    parallelism_add_indexes(sizes, rows);
    rows = table_select(arena, rows,
                        "step, type, index=rank_id:text" STEP_TIMES(AS_NAME) ", dp_index:text, "
                                                                             "pp_index:text, tp_index:text");
    if (!sizes->peer_agrees)
        set_indexes(rows, "0");
    return rows;
}

static struct table *stage_rows(struct arena *arena, const struct table *times, const struct table *stages,
                                const struct parallelism *sizes, enum list_style style)
{
    const struct table *lists = table_rank_lists(arena, stages, "stage", "rank_id", style);
    const struct table *of_rank =
        table_select(arena, table_join(arena, stages, lists, "stage", JOIN_INNER), "rank_id, index=ranks");
    struct table *placed = table_join(arena, times, of_rank, "rank_id", JOIN_LEFT);
    const struct text **index = table_texts(placed, "index"), *none = text_of(arena, "()");
    for (size_t row = 0; row < placed->row_count; row++)
        index[row] = index[row] ? index[row] : none;
    struct table *rows = table_aggregate(arena, placed, "step, index", "ranks=size(rank_id)" STEP_TIMES(AS_MAXIMUM));
    table_add_constant(rows, "type", TEXT(text_of(arena, "stage")));
    set_indexes(rows, sizes->peer_agrees ? "NA" : "0");
    return rows;
}

struct table *step_trace_table(struct arena *arena, const struct table *times, const struct table *stages,
                               const struct parallelism *sizes, bool as_text)
{
    const struct table *parts[] = {rank_rows(arena, times, sizes),
                                   stage_rows(arena, times, stages, sizes, as_text ? LIST_TUPLE : LIST_COMPACT)};
    struct table *table = table_concat(arena, parts, stages->row_count ? 2 : 1);
    size_t first_index = table->column_count - COUNT_OF(INDEXES);
    for (size_t i = 0; i < table->column_count; i++) {
        struct column *column = &table->columns[i];
        column->declared = i >= first_index ? "INTEGER" : column->type == COLUMN_REAL ? "NUMERIC" : NULL;
        if (as_text)
            column->name = HEADINGS[i];
    }
    if (as_text && !sizes->peer_agrees)
        table->column_count = first_index;
    return table;
}
