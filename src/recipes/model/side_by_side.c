#include "recipes/model/side_by_side.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/aggregate.h"
#include "base/buffer.h"
#include "base/join.h"
#include "base/likeness.h"
#include "base/number.h"
#include "base/select.h"
#include "base/sort.h"

/* The peer's, whatever --fuzzy_threshold says. */
static const double CUTOFF = 0.6;

struct table *sum_by_operator(struct arena *arena, const struct table *stats)
{
    struct groups groups = groups_find(arena, stats, "parent, module, op");
    struct table *sums = groups_aggregate(arena, &groups, stats, "parent, module, op",
                                          "count=sum(count), totalUs=sum(totalNs), meanUs=mean(meanNs)");
    double *totals = table_reals(sums, "totalUs"), *means = table_reals(sums, "meanUs");
    for (size_t row = 0; row < sums->row_count; row++) {
        totals[row] /= 1000;
        means[row] /= 1000;
    }
    table_add_column(sums, "kernels", COLUMN_TEXT,
                     (union cell *)groups_join_cells(arena, &groups, table_column(stats, "kernels"), ", "));
    return table_sort(arena, sums, "parent, module, op");
}

const struct text *without_vendor(struct arena *arena, const struct text *name)
{
    struct buffer plain = {.arena = arena};
    const char *rest = name->chars;
    for (const char *found; (found = strstr(rest, "Ascend")); rest = found + strlen("Ascend"))
        buffer_append(&plain, rest, (size_t)(found - rest));
    buffer_puts(&plain, rest);
    return text_of(arena, buffer_string(&plain));
}

static struct table *with_keys(struct arena *arena, const struct table *sums, bool is_npu)
{
    struct table *keyed = table_select(arena, sums, NULL);
    const struct text **parents = table_texts(keyed, "parent"), **modules = table_texts(keyed, "module");
    const struct text **keys = table_add_texts(keyed, "key");
    for (size_t row = 0; row < keyed->row_count; row++) {
        keys[row] = text_printf(arena, "%s/%s", parents[row]->chars, modules[row]->chars);
        keys[row] = is_npu ? without_vendor(arena, keys[row]) : keys[row];
    }
    return keyed;
}

/* Of equally near candidates, the last in the alphabet. NULL if none is near enough. */
static const struct text *nearest(struct arena *arena, const struct text *key, const struct table *candidates)
{
    const struct text *best = NULL, **keys = table_texts(candidates, "key");
    double best_score = CUTOFF;
    for (size_t row = 0; row < candidates->row_count; row++) {
        double score = likeness_bound(keys[row], key) < best_score ? 0 : likeness(arena, keys[row], key);
        if (score > best_score || (score == best_score && (!best || text_compare(keys[row], best) > 0))) {
            best = keys[row];
            best_score = score;
        }
    }
    return best;
}

static void match_keys(struct arena *arena, struct table *npu, const struct table *gpu, bool is_fuzzy)
{
    const struct text *rule = text_of(arena, "rule"), *fuzzy = text_of(arena, "fuzzy");
    const struct table *candidates = table_distinct(arena, gpu, "key");
    const uint32_t *exact = table_lookup(arena, npu, candidates, "key"), *first = table_lookup(arena, npu, npu, "key");
    const struct text **keys = table_texts(npu, "key"), **types = table_add_texts(npu, "match");
    for (size_t row = 0; row < npu->row_count; row++) {
        const struct text *found = NULL;
        if (is_fuzzy && exact[row] == NO_ROW && first[row] == row)
            found = nearest(arena, keys[row], candidates);
        types[row] = first[row] < row ? types[first[row]] : found ? fuzzy : rule;
        keys[row] = found ? found : keys[first[row]];
    }
}

/* Adds each row's `place` among its module's operators, and its `share` of all the time. */
static struct table *rank_operators(struct arena *arena, const struct table *keyed)
{
    struct table *ranked = table_sort(arena, keyed, "key, -totalUs");
    const struct text **keys = table_texts(ranked, "key"), **shares = table_add_texts(ranked, "share");
    const double *totals_us = table_reals(ranked, "totalUs");
    int64_t *places = table_add_ints(ranked, "place");
    double all_us = 0;
    for (size_t row = 0; row < ranked->row_count; row++)
        all_us += totals_us[row];
    for (size_t row = 0; row < ranked->row_count; row++) {
        places[row] = row && text_equal(keys[row], keys[row - 1]) ? places[row - 1] + 1 : 0;
        shares[row] = all_us != 0 ? text_printf(arena, "%.2f%%", totals_us[row] / all_us * 100) : NULL;
    }
    return ranked;
}

static struct table *join_side(struct arena *arena, const struct table *rows, const struct table *side,
                               const char *name)
{
    static const char *const COLUMNS[][2] = {{"Parent Module", "parent"},
                                             {"Module", "module"},
                                             {"Op Name", "op"},
                                             {"Op Count", "count"},
                                             {"Kernel List", "kernels"},
                                             {"Total Kernel Duration(us)", "totalUs"},
                                             {"Total Kernel Duration(%)", "share"},
                                             {"Avg Kernel Duration(us)", "meanUs"}};
    struct buffer columns = {.arena = arena};
    buffer_puts(&columns, table_find(side, "match") ? "key, place, Match Type=match" : "key, place");
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++)
        buffer_printf(&columns, ", (%s) %s=%s", name, COLUMNS[i][0], COLUMNS[i][1]);
    const struct table *totals = table_aggregate(arena, side, "key", arena_printf(arena, "%s=sum(totalUs)", name));
    struct table *joined = table_join(arena, table_join(arena, rows, totals, "key", JOIN_LEFT),
                                      table_select(arena, side, buffer_string(&columns)), "key, place", JOIN_LEFT);
    const struct text **keys = table_texts(joined, "key");
    const struct text **parents = table_texts(joined, arena_printf(arena, "(%s) Parent Module", name));
    const struct text **modules = table_texts(joined, arena_printf(arena, "(%s) Module", name));
    for (size_t row = 0; row < joined->row_count; row++) {
        if (modules[row])
            continue;
        const char *slash = strrchr(keys[row]->chars, '/');
        parents[row] = text_new(arena, keys[row]->chars, (size_t)(slash - keys[row]->chars));
        modules[row] = text_of(arena, slash + 1);
    }
    return joined;
}

struct table *side_by_side(struct arena *arena, const struct table *gpu, const struct table *npu, bool is_fuzzy)
{
    struct table *npu_keyed = with_keys(arena, npu, true);
    gpu = rank_operators(arena, with_keys(arena, gpu, false));
    match_keys(arena, npu_keyed, gpu, is_fuzzy);
    npu = rank_operators(arena, npu_keyed);
    const struct table *places[] = {table_select(arena, gpu, "key, place"), table_select(arena, npu, "key, place")};
    struct table *rows =
        table_sort(arena, table_distinct(arena, table_concat(arena, places, 2), "key, place"), "key, place");
    rows = join_side(arena, join_side(arena, rows, gpu, "GPU"), npu, "NPU");

    const double *gpu_us = table_reals(rows, "GPU"), *npu_us = table_reals(rows, "NPU");
    const double *own_us = table_reals(rows, "(GPU) Total Kernel Duration(us)");
    const struct text **ratios = table_add_texts(rows, "(NPU/GPU) Module Time Ratio");
    double *differences_us = table_add_reals(rows, "difference");
    double *by_difference = table_add_reals(rows, "byDifference"), *by_time = table_add_reals(rows, "byTime");
    for (size_t row = 0; row < rows->row_count; row++) {
        differences_us[row] = npu_us[row] - gpu_us[row];
        if (!isnan(differences_us[row]) && gpu_us[row] != 0)
            ratios[row] = text_printf(arena, "%.2f", npu_us[row] / gpu_us[row]);
        by_difference[row] = isnan(differences_us[row]) ? INFINITY : differences_us[row];
        by_time[row] = isnan(own_us[row]) ? INFINITY : own_us[row];
    }
    struct table *report = table_select(
        arena, table_sort(arena, rows, "(GPU) Parent Module, -byDifference, -byTime"),
        "(GPU) Parent Module, (GPU) Module, (NPU) Parent Module, (NPU) Module, Match Type, (NPU) Op Name, "
        "(NPU) Op Count, (NPU) Kernel List, (NPU) Total Kernel Duration(us), (NPU) Total Kernel Duration(%), "
        "(NPU) Avg Kernel Duration(us), (GPU) Op Name, (GPU) Op Count, (GPU) Kernel List, "
        "(GPU) Total Kernel Duration(us), (GPU) Total Kernel Duration(%), (GPU) Avg Kernel Duration(us), "
        "(NPU/GPU) Module Time Ratio, difference");
    table_column(report, "difference")->name = "(NPU-GPU,us) Module Time Diff"; /* a list of names cannot hold it */
    return report;
}

/* A real as the peer's SQLite turns it into text: 18 digits, or 19 just above a power of ten, rounded again to 17;
 * unless those end in a run of nines or zeros and 15 say the same. */
static const struct text *real_as_stored(struct arena *arena, double value)
{
    char shortest[NUMBER_SIZE], digits[NUMBER_SIZE], fifteen[NUMBER_SIZE];
    number_format_real(shortest, value);
    if (!(fabs(value) >= 0.01 && fabs(value) < 1e15))
        return text_of(arena, shortest);
    snprintf(digits, sizeof digits, "%.18e", fabs(value));
    int exponent = (int)strtol(strchr(digits, 'e') + 1, NULL, 10);
    if (exponent == (int)floor(ilogb(value) * log10(2)))
        snprintf(digits, sizeof digits, "%.17e", fabs(value));
    snprintf(fifteen, sizeof fifteen, "%.14e", value);
    if ((!memcmp(digits + 15, "99", 2) || !memcmp(digits + 14, "000", 3)) && strtod(fifteen, NULL) == value)
        return text_of(arena, shortest);
    int64_t whole = 0;
    digits[1] = digits[0];
    number_parse_int(digits + 1, 18, &whole);
    whole = (whole + 5) / 10;
    number_format_scaled(digits, value < 0 ? -whole : whole, 16 - exponent);
    return text_printf(arena, "%s%s", digits, strchr(digits, '.') ? "" : ".0");
}

struct table *with_spaces_for_nulls(struct arena *arena, const struct table *report)
{
    struct table *stored = table_select(arena, report, NULL);
    const struct text *space = text_of(arena, " ");
    for (const struct column *column = report->columns; column < report->columns + report->column_count; column++) {
        size_t row = 0;
        while (row < report->row_count && !cell_is_null(column->type, column->cells[row]))
            row++;
        if (row == report->row_count)
            continue;
        const struct text **texts = table_add_texts(stored, column->name);
        for (row = 0; row < report->row_count; row++) {
            union cell cell = column->cells[row];
            texts[row] = cell_is_null(column->type, cell) ? space
                         : column->type == COLUMN_TEXT
                             ? cell.t
                             : real_as_stored(arena, column->type == COLUMN_INT ? (double)cell.i : cell.r);
        }
    }
    return stored;
}
