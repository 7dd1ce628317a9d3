#include "base/describe.h"

#include "base/cpu.h"
#include "base/group.h"
#include "base/run.h"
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

/* Each group's values, one group after another: in `width` bytes each. NULL if some value does not fit in those. */
static ALWAYS_INLINE void *gather(struct arena *arena, const struct groups *groups, const int64_t *values, size_t width)
{
    char *gathered = arena_alloc(arena, groups->row_count, width);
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
    return width == sizeof bits || bits <= UINT32_MAX ? gathered : NULL;
}

static struct table *describe(struct arena *arena, const struct table *table, const char *keys, const char *value,
                              bool with_runs)
{
    struct groups groups = groups_find(arena, table, keys);
    struct table *result = groups_keys(arena, &groups, table, keys);
    union cell *outputs[OUTPUTS];
    add_outputs(result, outputs);
    union cell *runs = with_runs ? table_add_column(result, "run", COLUMN_BLOB, NULL) : NULL;
    const int64_t *cells = table_ints(table, value);

    uint32_t largest = 0;
    for (size_t group = 0; group < groups.count; group++)
        largest = MAX_OF(largest, groups.sizes[group]);
    /* Nearly all durations are under 4 seconds, so it pays to try 32 bits first and look afterwards. */
    struct arena_mark mark = arena_mark(arena);
    uint32_t *offsets = gather(arena, &groups, cells, sizeof *offsets);
    if (!offsets)
        arena_rewind(arena, mark);
    int64_t *room = offsets ? ARENA_ARRAY(arena, int64_t, largest) : gather(arena, &groups, cells, sizeof *room);
    for (size_t group = 0, start = 0; group < groups.count; start += groups.sizes[group++]) {
        size_t count = groups.sizes[group], nulls = 0;
        int64_t *values = offsets ? room : room + start;
        if (offsets)
            sort_offsets(arena, offsets + start, count, 0, values);
        else
            sort_ints(arena, values, count);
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
