#include "base/aggregate.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/convert.h"
#include "base/cpu.h"
#include "base/names.h"
#include "base/select.h"

/* One output column in the making. */
struct aggregation {
    struct arena *arena;
    const struct groups *groups;
    const struct column *input;
    struct table *result;
    const char *name;
};

static int64_t *count_cells(const struct aggregation *a)
{
    int64_t *counts = ARENA_ARRAY(a->arena, int64_t, a->groups->count);
    for (size_t group = 0; group < a->groups->count; group++)
        counts[group] = a->groups->sizes[group];
    const struct column input = *a->input;
    for (size_t row = 0, count = a->groups->row_count; row < count; row++)
        if (cell_is_null(input.type, input.cells[row]))
            counts[a->groups->of_row[row]]--;
    return counts;
}

static void add_count(const struct aggregation *a)
{
    table_add_column(a->result, a->name, COLUMN_INT, (union cell *)count_cells(a));
}

static void add_size(const struct aggregation *a)
{
    int64_t *sizes = table_add_ints(a->result, a->name);
    for (size_t group = 0; group < a->groups->count; group++)
        sizes[group] = a->groups->sizes[group];
}

static void require_number(const struct aggregation *a)
{
    if (a->input->type >= COLUMN_TEXT)
        fatal("%s cannot be computed from the text column %s", a->name, a->input->name);
}

static __int128 *sum_ints(const struct aggregation *a)
{
    __int128 *sums = ARENA_ZEROS(a->arena, __int128, a->groups->count);
    const int64_t *values = a->input->ints;
    const uint32_t *of_row = a->groups->of_row;
    for (size_t row = 0, count = a->groups->row_count; row < count; row++)
        sums[of_row[row]] += values[row] == NULL_INT ? 0 : values[row];
    return sums;
}

static double *sum_reals(const struct aggregation *a)
{
    double *sums = ARENA_ZEROS(a->arena, double, a->groups->count);
    double *lost = ARENA_ZEROS(a->arena, double, a->groups->count);
    for (size_t row = 0; row < a->groups->row_count; row++) {
        uint32_t group = a->groups->of_row[row];
        if (isnan(a->input->reals[row]))
            continue;
        double value = a->input->reals[row] - lost[group], sum = sums[group] + value;
        lost[group] = isfinite(sum) ? sum - sums[group] - value : 0;
        sums[group] = sum;
    }
    return sums;
}

static void add_sum(const struct aggregation *a)
{
    require_number(a);
    if (a->input->type == COLUMN_REAL) {
        table_add_column(a->result, a->name, COLUMN_REAL, (union cell *)sum_reals(a));
        return;
    }
    const __int128 *exact = sum_ints(a);
    int64_t *sums = table_add_ints(a->result, a->name);
    for (size_t group = 0; group < a->groups->count; group++)
        sums[group] = (int64_t)MAX_OF(MIN_OF(exact[group], INT64_MAX), -INT64_MAX);
}

static void add_mean(const struct aggregation *a)
{
    require_number(a);
    const int64_t *counts = count_cells(a);
    const __int128 *exact = a->input->type == COLUMN_INT ? sum_ints(a) : NULL;
    const double *sums = exact ? NULL : sum_reals(a);
    double *means = table_add_reals(a->result, a->name);
    for (size_t group = 0; group < a->groups->count; group++)
        if (counts[group])
            means[group] = (!exact                                  ? sums[group]
                            : exact[group] == (int64_t)exact[group] ? (double)(int64_t)exact[group]
                                                                    : (double)exact[group]) /
                           (double)counts[group];
}

static int compare_reals(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static void add_median(const struct aggregation *a)
{
    require_number(a);
    struct group_rows list = groups_list_rows(a->arena, a->groups);
    const union cell *reals = convert_column(a->arena, a->input, a->groups->row_count, COLUMN_REAL);
    double *medians = table_add_reals(a->result, a->name),
           *values = ARENA_ARRAY(a->arena, double, a->groups->row_count);
    for (size_t group = 0; group < a->groups->count; group++) {
        size_t count = 0;
        for (uint32_t at = list.starts[group]; at < list.starts[group + 1]; at++)
            if (!isnan(reals[list.rows[at]].r))
                values[count++] = reals[list.rows[at]].r;
        qsort(values, count, sizeof *values, compare_reals);
        if (count)
            medians[group] = (values[(count - 1) / 2] + values[count / 2]) / 2;
    }
}

enum choice { LEAST, GREATEST, FIRST, LAST };

static ALWAYS_INLINE bool is_less(enum column_type type, union cell a, union cell b)
{
    return type == COLUMN_INT ? a.i < b.i : type == COLUMN_REAL ? a.r < b.r : text_compare(a.t, b.t) < 0;
}

static ALWAYS_INLINE void choose_among(const struct groups *groups, const union cell *cells, enum column_type type,
                                       enum choice choice, uint32_t *chosen)
{
    for (uint32_t row = 0; row < groups->row_count; row++) {
        uint32_t *best = &chosen[groups->of_row[row]];
        if (!cell_is_null(type, cells[row]) &&
            (*best == NO_ROW || choice == LAST || (choice == LEAST && is_less(type, cells[row], cells[*best])) ||
             (choice == GREATEST && is_less(type, cells[*best], cells[row]))))
            *best = row;
    }
}

static uint32_t *choose_rows(const struct aggregation *a, enum choice choice)
{
    uint32_t *chosen = memset(ARENA_ARRAY(a->arena, uint32_t, a->groups->count), 0xff, a->groups->count * 4);
    if (a->input->type == COLUMN_INT)
        choose_among(a->groups, a->input->cells, COLUMN_INT, choice, chosen);
    else if (a->input->type == COLUMN_REAL)
        choose_among(a->groups, a->input->cells, COLUMN_REAL, choice, chosen);
    else
        choose_among(a->groups, a->input->cells, COLUMN_TEXT, choice, chosen);
    return chosen;
}

static void add_chosen(const struct aggregation *a, enum choice choice, bool as_row_number)
{
    const uint32_t *rows = choose_rows(a, choice);
    enum column_type type = as_row_number ? COLUMN_INT : a->input->type;
    union cell *cells = table_add_column(a->result, a->name, type, NULL);
    for (size_t group = 0; group < a->groups->count; group++) {
        if (rows[group] == NO_ROW)
            cells[group] = cell_null(type);
        else
            cells[group] = as_row_number ? (union cell){.i = rows[group]} : a->input->cells[rows[group]];
    }
}

static const struct function {
    const char *name;
    void (*add)(const struct aggregation *); /* NULL for those that choose a row */
    enum choice choice;
    bool as_row_number;
} FUNCTIONS[] = {
    {"size", .add = add_size},
    {"count", .add = add_count},
    {"sum", .add = add_sum},
    {"mean", .add = add_mean},
    {"median", .add = add_median},
    {"min", .choice = LEAST},
    {"max", .choice = GREATEST},
    {"first", .choice = FIRST},
    {"last", .choice = LAST},
    {"argmin", .choice = LEAST, .as_row_number = true},
    {"argmax", .choice = GREATEST, .as_row_number = true},
};

static const struct function *find_function(const struct name_item *item)
{
    for (size_t i = 0; item->function && i < COUNT_OF(FUNCTIONS); i++)
        if (!strcmp(item->function, FUNCTIONS[i].name))
            return &FUNCTIONS[i];
    fatal("\"%s\" names no aggregate function", item->alias);
}

struct table *groups_aggregate(struct arena *arena, const struct groups *groups, const struct table *table,
                               const char *keys, const char *outputs)
{
    struct table *result = groups_keys(arena, groups, table, keys);
    struct name_list names = names_parse(arena, outputs, true);
    for (size_t i = 0; i < names.count; i++) {
        const struct name_item *item = &names.items[i];
        const struct function *function = find_function(item);
        struct aggregation aggregation = {arena, groups, table_column(table, item->name), result, item->alias};
        if (function->add)
            function->add(&aggregation);
        else
            add_chosen(&aggregation, function->choice, function->as_row_number);
    }
    return result;
}

struct table *table_aggregate(struct arena *arena, const struct table *table, const char *keys, const char *outputs)
{
    struct groups groups = groups_find(arena, table, keys);
    return groups_aggregate(arena, &groups, table, keys, outputs);
}

const struct text **groups_join_cells(struct arena *arena, const struct groups *groups, const struct column *column,
                                      const char *separator)
{
    struct group_rows list = groups_list_rows(arena, groups);
    const union cell *texts = convert_column(arena, column, groups->row_count, COLUMN_TEXT);
    const struct text **joined = ARENA_ARRAY(arena, const struct text *, groups->count);
    struct buffer buffer = {.arena = arena};
    for (size_t group = 0; group < groups->count; group++) {
        const char *before = "";
        buffer.size = 0;
        for (uint32_t at = list.starts[group]; at < list.starts[group + 1]; at++) {
            const struct text *text = texts[list.rows[at]].t;
            if (!text)
                continue;
            buffer_puts(&buffer, before);
            buffer_append(&buffer, text->chars, text->size);
            before = separator;
        }
        joined[group] = text_new(arena, buffer.bytes, buffer.size);
    }
    return joined;
}
