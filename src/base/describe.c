#include "base/describe.h"

#include "base/group.h"
#include "base/parallel.h"
#include "base/run.h"
#include "base/select.h"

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

struct description {
    const struct bins *bins;
    union cell *outputs[OUTPUTS], *runs;
    struct arena **arenas; /* for each thread */
    int64_t **values;
};

static void describe_bin(void *context, size_t bin, size_t thread)
{
    const struct description *work = context;
    struct arena *arena = work->arenas[thread];
    int64_t *values = work->values[thread];
    size_t count = bins_size(work->bins, bin), nulls = 0;
    bins_sort(arena, work->bins, bin, values);
    while (nulls < count && values[nulls] == NULL_INT)
        nulls++;
    struct statistics statistics = {0};
    const struct text *run = NULL;
    if (nulls < count)
        statistics = run_from_sorted(arena, values + nulls, count - nulls, work->runs ? &run : NULL);
    if (work->runs)
        work->runs[bin].t = run;
    store(work->outputs, bin, &statistics);
}

struct table *bins_describe(struct arena *arena, const struct bins *bins, bool with_runs, size_t threads)
{
    enum { FEWEST_VALUES_A_THREAD = 1 << 17 };
    struct table *result = table_select(arena, bins_keys(bins), NULL);
    struct description work = {bins};
    add_outputs(result, work.outputs);
    work.runs = with_runs ? table_add_column(result, "run", COLUMN_BLOB, NULL) : NULL;
    size_t largest = 0, total = 0;
    for (size_t bin = 0; bin < result->row_count; bin++) {
        largest = MAX_OF(largest, bins_size(bins, bin));
        total += bins_size(bins, bin);
    }
    threads = MAX_OF(MIN_OF(threads, total / MAX_OF(largest, (size_t)FEWEST_VALUES_A_THREAD)), (size_t)1);
    work.arenas = ARENA_ARRAY(arena, struct arena *, threads);
    work.values = ARENA_ARRAY(arena, int64_t *, threads);
    for (size_t thread = 0; thread < threads; thread++) {
        work.arenas[thread] = thread ? arena_child(arena) : arena;
        work.values[thread] = ARENA_ARRAY(arena, int64_t, largest);
    }
    parallel_for(threads, result->row_count, describe_bin, &work);
    return result;
}

static struct table *describe(struct arena *arena, const struct table *table, const char *keys, const char *value,
                              bool with_runs)
{
    struct bins *bins = bins_create(arena, keys, value);
    bins_add(bins, arena, table);
    return bins_describe(arena, bins, with_runs, 1);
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
