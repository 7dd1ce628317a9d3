#include "profile/db/scan.h"

#include "base/convert.h"
#include "base/cpu.h"
#include "base/parallel.h"
#include "base/select.h"
#include "profile/db/decoder.h"
#include "profile/db/soundness.h"

enum { FEWEST_LEAVES_A_THREAD = 512, BATCH_ROWS = 12288 };

/* How a field's cells come about on each page. Either the decoder writes them as its output `direct`, or they are
 * worked out from `value` and perhaps `minus`, which hold one page's integers. */
struct plan {
    size_t direct;
    const int64_t *value, *minus;
};

/* A stretch of leaves, which one thread turns into one table. */
struct stretch {
    struct arena *arena;
    struct pages *pages;
    const struct scan *scan;
    struct leaves leaves;
    const struct leaves *all_leaves;
    size_t first_leaf, leaves_done;
    struct batch_sink *sink;
    struct decoder *decoder;
    struct decoded_column *columns;
    union cell **outputs;
    size_t column_count;
    int64_t *rowids;
    struct plan *plans;
    struct table *table;
    struct error error;
    bool ok;
};

static const int64_t *page_of_ints(struct stretch *stretch, size_t column)
{
    bool is_rowid = column == stretch->scan->schema->rowid_alias;
    if (is_rowid && stretch->rowids)
        return stretch->rowids;
    int64_t *ints = ARENA_ARRAY(stretch->arena, int64_t, stretch->pages->size / 6);
    if (is_rowid)
        return stretch->rowids = ints;
    stretch->outputs[stretch->column_count] = (union cell *)ints;
    stretch->columns[stretch->column_count++] = (struct decoded_column){column, COLUMN_INT, false};
    return ints;
}

static void plan_stretch(struct stretch *stretch)
{
    const struct scan *scan = stretch->scan;
    stretch->columns = ARENA_ARRAY(stretch->arena, struct decoded_column, 2 * scan->field_count);
    stretch->outputs = ARENA_ARRAY(stretch->arena, union cell *, 2 * scan->field_count);
    stretch->plans = ARENA_ZEROS(stretch->arena, struct plan, scan->field_count);
    stretch->table = table_with_rows(stretch->arena, scan->table, 0);
    for (size_t f = 0; f < scan->field_count; f++) {
        const struct scan_field *field = &scan->fields[f];
        struct plan *plan = &stretch->plans[f];
        table_add_column(stretch->table, field->name, field->type, NULL);
        if (field->subtracts || field->column == scan->schema->rowid_alias) {
            plan->value = page_of_ints(stretch, field->column);
            plan->minus = field->subtracts ? page_of_ints(stretch, field->minus) : NULL;
        } else {
            plan->direct = stretch->column_count++;
            stretch->columns[plan->direct] = (struct decoded_column){field->column, field->type, field->is_unique};
        }
    }
    stretch->decoder =
        decoder_create(stretch->arena, stretch->pages, scan->schema->count, stretch->columns, stretch->column_count);
}

VECTORISED static void subtract(int64_t *restrict to, const int64_t *a, const int64_t *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] = difference_of(a[i], b[i]);
}

static bool scan_page(void *context, const struct btree_page *page, struct error *error)
{
    struct stretch *stretch = context;
    struct table *table = stretch->table;
    size_t leaf = stretch->first_leaf + stretch->leaves_done;
    if (stretch->sink && table->row_count + page->cell_count > BATCH_ROWS) {
        if (!stretch->sink->take(stretch->sink, table, error))
            return false;
        table->row_count = 0;
    }
    size_t first = table->row_count, count = page->cell_count,
           leaves_left = stretch->leaves.count - stretch->leaves_done++;
    /* Later pages are about as full as this one, so the columns seldom have to move. */
    if (first + count > table->row_capacity)
        table_reserve(table,
                      MIN_OF(first + count * leaves_left, stretch->sink ? (size_t)BATCH_ROWS : UINT32_MAX / 2) + count);
    for (size_t f = 0; f < table->column_count; f++)
        if (!stretch->plans[f].value)
            stretch->outputs[stretch->plans[f].direct] = table->columns[f].cells + first;
    bool is_snug;
    if (!decoder_decode(stretch->decoder, page, stretch->outputs, stretch->rowids, &is_snug, error) ||
        !leaf_check(stretch->pages, page, is_snug, stretch->all_leaves, leaf, error))
        return false;
    for (size_t f = 0; f < table->column_count && count; f++) {
        const struct plan *plan = &stretch->plans[f];
        const struct column *column = &table->columns[f];
        if (plan->minus)
            subtract(column->ints + first, plan->value, plan->minus, count);
        else if (plan->value && column->type == COLUMN_INT)
            memcpy(column->ints + first, plan->value, count * sizeof *plan->value);
        else if (plan->value)
            for (size_t i = 0; i < count; i++)
                column->cells[first + i] = convert_int(stretch->arena, plan->value[i], column->type);
    }
    table->row_count += count;
    return true;
}

static void scan_stretch(void *context, size_t index, size_t thread)
{
    (void)thread;
    struct stretch *stretch = (struct stretch *)context + index;
    plan_stretch(stretch);
    stretch->ok =
        btree_visit_leaves(stretch->arena, stretch->pages, stretch->leaves, scan_page, stretch, &stretch->error);
}

struct table *scan_table(struct arena *arena, struct pages *pages, uint32_t root, const struct scan *scan,
                         size_t threads, struct error *error)
{
    struct leaves leaves;
    if (!btree_list_leaves(arena, pages, root, &leaves, error))
        return NULL;
    size_t count = MAX_OF(MIN_OF(threads, leaves.count / FEWEST_LEAVES_A_THREAD), (size_t)1);
    struct stretch *stretches = ARENA_ZEROS(arena, struct stretch, count);
    const struct table **tables = ARENA_ARRAY(arena, const struct table *, count);
    for (size_t i = 0; i < count; i++) {
        size_t first = leaves.count * i / count, end = leaves.count * (i + 1) / count;
        stretches[i].arena = i ? arena_child(arena) : arena;
        stretches[i].pages = pages;
        stretches[i].scan = scan;
        stretches[i].sink = count == 1 ? scan->sink : NULL;
        stretches[i].all_leaves = &leaves;
        stretches[i].first_leaf = first;
        stretches[i].leaves = (struct leaves){leaves.numbers + first, NULL, end - first, leaves.only};
    }
    parallel_for(count, count, scan_stretch, stretches);
    for (size_t i = 0; i < count; i++) {
        if (!stretches[i].ok) {
            *error = stretches[i].error;
            return NULL;
        }
        tables[i] = stretches[i].table;
    }
    return count == 1 ? stretches[0].table : table_concat(arena, tables, count);
}
