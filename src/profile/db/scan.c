#include "profile/db/scan.h"

#include <pthread.h>

#include "base/convert.h"
#include "base/cpu.h"
#include "base/parallel.h"
#include "profile/db/decoder.h"
#include "profile/db/soundness.h"

enum { FEWEST_LEAVES_A_THREAD = 512, LEAVES_A_TURN = 256, BATCH_ROWS = 12288 };

/* How a field's cells come about on each page. Either the decoder writes them as its output `direct`, or they are
 * worked out from `value` and perhaps `minus`, which hold one page's integers. */
struct plan {
    size_t direct;
    const int64_t *value, *minus;
};

/* One thread's means of turning stretches of leaves into rows of its table. */
struct scanner {
    struct arena *arena;
    struct pages *pages;
    const struct scan *scan;
    const struct leaves *leaves; /* the whole table's */
    size_t next_leaf, end_leaf;
    struct batch_sink *sink;
    struct decoder *decoder;
    struct decoded_column *columns;
    union cell **outputs;
    size_t column_count;
    int64_t *rowids;
    struct plan *plans;
    struct table *table;
};

static const int64_t *page_of_ints(struct scanner *scanner, size_t column)
{
    bool is_rowid = column == scanner->scan->schema->rowid_alias;
    if (is_rowid && scanner->rowids)
        return scanner->rowids;
    int64_t *ints = ARENA_ARRAY(scanner->arena, int64_t, scanner->pages->size / 6);
    if (is_rowid)
        return scanner->rowids = ints;
    scanner->outputs[scanner->column_count] = (union cell *)ints;
    scanner->columns[scanner->column_count++] = (struct decoded_column){column, COLUMN_INT, false};
    return ints;
}

static struct table *empty_table(struct arena *arena, const struct scan *scan)
{
    struct table *table = table_with_rows(arena, scan->table, 0);
    for (size_t f = 0; f < scan->field_count; f++)
        table_add_column(table, scan->fields[f].name, scan->fields[f].type, NULL);
    return table;
}

static void plan_scanner(struct scanner *scanner)
{
    const struct scan *scan = scanner->scan;
    scanner->columns = ARENA_ARRAY(scanner->arena, struct decoded_column, 2 * scan->field_count);
    scanner->outputs = ARENA_ARRAY(scanner->arena, union cell *, 2 * scan->field_count);
    scanner->plans = ARENA_ZEROS(scanner->arena, struct plan, scan->field_count);
    scanner->table = empty_table(scanner->arena, scan);
    for (size_t f = 0; f < scan->field_count; f++) {
        const struct scan_field *field = &scan->fields[f];
        struct plan *plan = &scanner->plans[f];
        if (field->subtracts || field->column == scan->schema->rowid_alias) {
            plan->value = page_of_ints(scanner, field->column);
            plan->minus = field->subtracts ? page_of_ints(scanner, field->minus) : NULL;
        } else {
            plan->direct = scanner->column_count++;
            scanner->columns[plan->direct] = (struct decoded_column){field->column, field->type, field->is_unique};
        }
    }
    scanner->decoder =
        decoder_create(scanner->arena, scanner->pages, scan->schema->count, scanner->columns, scanner->column_count);
}

VECTORISED static void subtract(int64_t *restrict to, const int64_t *a, const int64_t *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] = difference_of(a[i], b[i]);
}

static bool scan_page(void *context, const struct btree_page *page, struct error *error)
{
    struct scanner *scanner = context;
    struct table *table = scanner->table;
    size_t leaf = scanner->next_leaf++;
    if (scanner->sink && table->row_count + page->cell_count > BATCH_ROWS) {
        if (!scanner->sink->take(scanner->sink, table, error))
            return false;
        table->row_count = 0;
    }
    size_t first = table->row_count, count = page->cell_count, leaves_left = scanner->end_leaf - leaf;
    /* Later pages are about as full as this one, so the columns seldom have to move. */
    if (first + count > table->row_capacity)
        table_reserve(table,
                      MIN_OF(first + count * leaves_left, scanner->sink ? (size_t)BATCH_ROWS : UINT32_MAX / 2) + count);
    for (size_t f = 0; f < table->column_count; f++)
        if (!scanner->plans[f].value)
            scanner->outputs[scanner->plans[f].direct] = table->columns[f].cells + first;
    bool is_snug;
    if (!decoder_decode(scanner->decoder, page, scanner->outputs, scanner->rowids, &is_snug, error) ||
        !leaf_check(scanner->pages, page, is_snug, scanner->leaves, leaf, error))
        return false;
    for (size_t f = 0; f < table->column_count && count; f++) {
        const struct plan *plan = &scanner->plans[f];
        const struct column *column = &table->columns[f];
        if (plan->minus)
            subtract(column->ints + first, plan->value, plan->minus, count);
        else if (plan->value && column->type == COLUMN_INT)
            memcpy(column->ints + first, plan->value, count * sizeof *plan->value);
        else if (plan->value)
            for (size_t i = 0; i < count; i++)
                column->cells[first + i] = convert_int(scanner->arena, plan->value[i], column->type);
    }
    table->row_count += count;
    return true;
}

/* `scratch` takes the pages that are read. */
static bool scan_stretch(struct scanner *scanner, struct arena *scratch, size_t first, size_t end, struct error *error)
{
    struct leaves stretch = {scanner->leaves->numbers + first, NULL, end - first, scanner->leaves->only};
    scanner->next_leaf = first;
    scanner->end_leaf = end;
    return btree_visit_leaves(scratch, scanner->pages, stretch, scan_page, scanner, error);
}

/* Several threads scan a stretch each, and take turns to hand its rows on. */
struct relay {
    struct scanner *scanners;
    struct arena **scratch;
    struct table *whole; /* gets the rows, unless the scan's sink does */
    pthread_mutex_t lock;
    pthread_cond_t has_moved;
    size_t turn;
    atomic_bool failed;
    struct error *error;
};

static void append_rows(struct table *whole, const struct table *rows, size_t turns_left)
{
    size_t count = whole->row_count + rows->row_count;
    if (count > whole->row_capacity)
        table_reserve(whole, MAX_OF(MIN_OF(count + rows->row_count * turns_left, (size_t)UINT32_MAX / 2), count));
    for (size_t i = 0; i < whole->column_count; i++)
        memcpy(whole->columns[i].cells + whole->row_count, rows->columns[i].cells,
               rows->row_count * sizeof(union cell));
    whole->row_count = count;
}

static void scan_turn(void *context, size_t turn, size_t thread)
{
    struct relay *relay = context;
    struct scanner *scanner = &relay->scanners[thread];
    struct batch_sink *sink = scanner->scan->sink;
    size_t first = turn * LEAVES_A_TURN, end = MIN_OF(first + LEAVES_A_TURN, scanner->leaves->count);
    struct error error;
    scanner->table->row_count = 0;
    bool ok = relay->failed || scan_stretch(scanner, relay->scratch[thread], first, end, &error);
    arena_reset(relay->scratch[thread]);

    pthread_mutex_lock(&relay->lock);
    while (relay->turn != turn)
        pthread_cond_wait(&relay->has_moved, &relay->lock);
    if (ok && !relay->failed && sink)
        ok = sink->take(sink, scanner->table, &error);
    else if (ok && !relay->failed)
        append_rows(relay->whole, scanner->table, (scanner->leaves->count - end) / LEAVES_A_TURN + 1);
    if (!ok && !atomic_exchange(&relay->failed, true))
        *relay->error = error;
    relay->turn++;
    pthread_cond_broadcast(&relay->has_moved);
    pthread_mutex_unlock(&relay->lock);
}

static struct table *scan_in_turns(struct scanner model, size_t threads, struct error *error)
{
    struct arena *arena = model.arena;
    struct relay relay = {ARENA_ARRAY(arena, struct scanner, threads),
                          ARENA_ARRAY(arena, struct arena *, threads),
                          empty_table(arena, model.scan),
                          PTHREAD_MUTEX_INITIALIZER,
                          PTHREAD_COND_INITIALIZER,
                          .error = error};
    for (size_t i = 0; i < threads; i++) {
        relay.scanners[i] = (struct scanner){arena_child(arena), model.pages, model.scan, model.leaves};
        relay.scratch[i] = arena_temporary(arena);
        plan_scanner(&relay.scanners[i]);
    }
    parallel_for(threads, (model.leaves->count - 1) / LEAVES_A_TURN + 1, scan_turn, &relay);
    for (size_t i = 0; i < threads; i++)
        arena_destroy(relay.scratch[i]);
    return relay.failed ? NULL : relay.whole;
}

struct table *scan_table(struct arena *arena, struct pages *pages, uint32_t root, const struct scan *scan,
                         size_t threads, struct error *error)
{
    struct leaves leaves;
    if (!btree_list_leaves(arena, pages, root, &leaves, error))
        return NULL;
    struct scanner scanner = {arena, pages, scan, &leaves, .sink = scan->sink};
    if ((threads = MIN_OF(threads, leaves.count / FEWEST_LEAVES_A_THREAD)) > 1)
        return scan_in_turns(scanner, threads, error);
    plan_scanner(&scanner);
    return scan_stretch(&scanner, arena, 0, leaves.count, error) ? scanner.table : NULL;
}
