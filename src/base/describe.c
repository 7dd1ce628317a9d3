#include "base/describe.h"

#include "base/cpu.h"
#include "base/group.h"
#include "base/run.h"
#include "base/select.h"
#include "base/sort.h"

enum { COUNT, MEAN, STD, MIN, Q1, MEDIAN, Q3, MAX, SUM, TOTAL, POPULATION_STD, OUTPUTS };

static const char *const NAMES[OUTPUTS] = {"Count", "MeanNs", "StdNs", "MinNs", "Q1Ns",         "MedianNs",
                                           "Q3Ns",  "MaxNs",  "SumNs", "total", "populationStd"};

static void add_outputs(struct table *result, union cell *outputs[OUTPUTS])
{
    for (size_t i = 0; i < OUTPUTS; i++)
        outputs[i] = table_add_column(result, NAMES[i], i == COUNT || i == TOTAL ? COLUMN_INT : COLUMN_REAL, NULL);
}

static void store(union cell *const outputs[OUTPUTS], size_t row, const struct statistics *statistics)
{
    double count = (double)statistics->count;
    outputs[COUNT][row].i = statistics->count;
    outputs[TOTAL][row].i = (int64_t)MAX_OF(MIN_OF(statistics->sum, INT64_MAX), -INT64_MAX);
    outputs[SUM][row].r = (double)statistics->sum;
    outputs[STD][row].r = count > 1 ? sqrt(statistics->squared_deviations / (count - 1)) : NULL_REAL;
    outputs[POPULATION_STD][row].r = count > 0 ? sqrt(statistics->squared_deviations / count) : NULL_REAL;
    outputs[MEAN][row].r = count > 0 ? (double)statistics->sum / count : NULL_REAL;
    outputs[MIN][row].r = count > 0 ? (double)statistics->min : NULL_REAL;
    outputs[MAX][row].r = count > 0 ? (double)statistics->max : NULL_REAL;
    for (size_t i = 0; i < 3; i++)
        outputs[Q1 + i][row].r = count > 0 ? statistics->quartiles[i] : NULL_REAL;
}

/* Puts each group's values after the last group's, in `width` bytes each. False if some value does not fit in those. */
static ALWAYS_INLINE bool gather(struct arena *arena, const struct groups *groups, const int64_t *values, size_t width,
                                 char *gathered)
{
    uint32_t *next = ARENA_ARRAY(arena, uint32_t, groups->count);
    for (uint32_t group = 0, start = 0; group < groups->count; start += groups->sizes[group++])
        next[group] = start;
    const uint32_t *of_row = groups->of_row;
    uint64_t bits = 0;
    size_t row = 0, count = groups->row_count;
    for (size_t places[LOAD_BATCH]; row + LOAD_BATCH <= count; row += LOAD_BATCH) {
        FOR_BATCH (i)
            places[i] = of_row[row + i];
        LOADS_FIRST();
        FOR_BATCH (i)
            places[i] = next[places[i]]++;
        LOADS_FIRST();
        FOR_BATCH (i) {
            memcpy(gathered + places[i] * width, &values[row + i], width);
            bits |= (uint64_t)values[row + i];
        }
    }
    for (; row < count; row++) {
        memcpy(gathered + next[of_row[row]]++ * width, &values[row], width);
        bits |= (uint64_t)values[row];
    }
    return width == sizeof bits || bits <= UINT32_MAX;
}

/* The values that one group has in one batch. */
struct slice {
    const void *values;
    uint32_t count;
    bool is_wide; /* int64_t, not uint32_t */
};

struct describer {
    struct arena *arena;
    const char *keys, *value;
    struct table_list batches; /* of keys, with a row for each slice */
    struct slice *slices;
    size_t slice_count;
};

struct describer *describer_create(struct arena *arena, const char *keys, const char *value)
{
    struct describer *describer = ARENA_NEW(arena, struct describer);
    *describer = (struct describer){arena, keys, value};
    return describer;
}

void describer_add(struct describer *describer, struct arena *scratch, const struct table *batch)
{
    struct arena *arena = describer->arena;
    struct groups groups = groups_find(scratch, batch, describer->keys);
    const int64_t *cells = table_ints(batch, describer->value);
    /* Nearly all durations are under 4 seconds, so it pays to try 32 bits first and look afterwards. */
    char *values = arena_alloc(arena, batch->row_count, sizeof(uint32_t));
    bool is_wide = !gather(scratch, &groups, cells, sizeof(uint32_t), values);
    if (is_wide)
        gather(scratch, &groups, cells, sizeof *cells, values = arena_alloc(arena, batch->row_count, sizeof *cells));
    ARENA_PUSH(arena, describer->batches.items, describer->batches.count,
               groups_keys(arena, &groups, batch, describer->keys));
    for (size_t group = 0; group < groups.count;
         values += groups.sizes[group++] * (is_wide ? sizeof *cells : sizeof(uint32_t)))
        ARENA_PUSH(arena, describer->slices, describer->slice_count,
                   (struct slice){values, groups.sizes[group], is_wide});
}

static size_t count_values(const struct slice *slices, const uint32_t *chosen, size_t count)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += slices[chosen[i]].count;
    return total;
}

static void sort_slices(struct arena *arena, const struct slice *slices, const uint32_t *chosen, size_t count,
                        int64_t *sorted)
{
    size_t total = count_values(slices, chosen, count), at = 0;
    bool is_wide = false;
    for (size_t i = 0; i < count; i++)
        is_wide |= slices[chosen[i]].is_wide;
    struct arena_mark mark = arena_mark(arena);
    uint32_t *narrow = ARENA_ARRAY(arena, uint32_t, is_wide ? 0 : total);
    for (size_t i = 0; i < count; at += slices[chosen[i++]].count) {
        struct slice slice = slices[chosen[i]];
        if (!is_wide)
            memcpy(narrow + at, slice.values, slice.count * sizeof *narrow);
        else if (slice.is_wide)
            memcpy(sorted + at, slice.values, slice.count * sizeof *sorted);
        else
            for (size_t j = 0; j < slice.count; j++)
                sorted[at + j] = ((const uint32_t *)slice.values)[j];
    }
    if (is_wide)
        sort_ints(arena, sorted, total);
    else
        sort_offsets(arena, narrow, total, 0, sorted);
    arena_rewind(arena, mark);
}

struct table *describer_finish(struct describer *describer, bool with_runs)
{
    struct arena *arena = describer->arena;
    const struct table *keys = table_concat(arena, describer->batches.items, describer->batches.count);
    struct groups groups = groups_find(arena, keys, describer->keys);
    struct group_rows list = groups_list_rows(arena, &groups);
    struct table *result = groups_keys(arena, &groups, keys, describer->keys);
    union cell *outputs[OUTPUTS];
    add_outputs(result, outputs);
    union cell *runs = with_runs ? table_add_column(result, "run", COLUMN_BLOB, NULL) : NULL;
    size_t largest = 0;
    for (size_t group = 0; group < groups.count; group++)
        largest = MAX_OF(largest, count_values(describer->slices, list.rows + list.starts[group], groups.sizes[group]));
    int64_t *values = ARENA_ARRAY(arena, int64_t, largest);
    for (size_t group = 0; group < groups.count; group++) {
        const uint32_t *chosen = list.rows + list.starts[group];
        size_t count = count_values(describer->slices, chosen, groups.sizes[group]), nulls = 0;
        sort_slices(arena, describer->slices, chosen, groups.sizes[group], values);
        while (nulls < count && values[nulls] == NULL_INT)
            nulls++;
        struct statistics statistics = {0};
        if (runs)
            runs[group].t = NULL;
        if (nulls < count)
            statistics = run_from_sorted(arena, values + nulls, count - nulls, runs ? &runs[group].t : NULL);
        store(outputs, group, &statistics);
    }
    return result;
}

static struct table *describe(struct arena *arena, const struct table *table, const char *keys, const char *value,
                              bool with_runs)
{
    struct describer *describer = describer_create(arena, keys, value);
    describer_add(describer, arena, table);
    return describer_finish(describer, with_runs);
}

struct table *table_describe(struct arena *arena, const struct table *table, const char *keys, const char *value)
{
    return describe(arena, table, keys, value, false);
}

struct table *table_describe_with_runs(struct arena *arena, const struct table *table, const char *keys,
                                       const char *value)
{
    return describe(arena, table, keys, value, true);
}

struct table *table_describe_runs(struct arena *arena, const struct table *table, const char *keys)
{
    struct groups groups = groups_find(arena, table, keys);
    struct group_rows list = groups_list_rows(arena, &groups);
    struct table *result = groups_keys(arena, &groups, table, keys);
    union cell *outputs[OUTPUTS];
    add_outputs(result, outputs);
    const struct column *column = table_column(table, "run");
    const struct text **runs = ARENA_ARRAY(arena, const struct text *, table->row_count);
    for (size_t group = 0; group < groups.count; group++) {
        size_t count = 0;
        for (uint32_t at = list.starts[group]; at < list.starts[group + 1]; at++)
            if (column->texts[list.rows[at]])
                runs[count++] = column->texts[list.rows[at]];
        struct statistics statistics = {0};
        if (count && (column->type != COLUMN_BLOB || !runs_merge(arena, runs, count, &statistics)))
            fatal("%s.run holds something other than sorted runs", table->name);
        store(outputs, group, &statistics);
    }
    return result;
}
