/* cann_api_sum: the durations of the host's calls into CANN, by name, on each rank and over all. */
#include "base/aggregate.h"
#include "base/describe.h"
#include "base/number.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/recipe.h"
#include "recipes/standout.h"

#define RANK_FIGURES "totalTimeNs, totalCount, averageNs, minNs, Q1Ns, medNs, Q3Ns, maxNs, stdev, rank"

static const struct need CALLS = {"CANN_API", "name:text, durationNs", STEP_STARTS_IN, .in_batches = true};

static const struct result_spec PER_RANK = {
    "CannApiSumRank", "rank_stats.csv", "Each call on each rank.", {CHART_LINE, "rank", "totalTimeNs", "name"}};
static const struct result_spec POOLED = {
    "CannApiSum", "all_stats.csv",
    "Each call over all ranks. Its quartiles and deviation are pooled from the ranks', as msprof-analyze does."};
static const struct result_spec EXACT = {"CannApiAllRankStats",
                                         "exact_stats.csv",
                                         "Each call over all ranks, with the true quartiles and deviation.",
                                         {CHART_BAR, "name", "SumNs"}};

static void round_columns(struct table *table, double (*round)(double, int), int places)
{
    for (size_t i = 0; i < table->column_count; i++)
        for (size_t row = 0; table->columns[i].type == COLUMN_REAL && row < table->row_count; row++)
            table->columns[i].reals[row] = round(table->columns[i].reals[row], places);
}

static double sum_of(const int64_t *values, size_t count)
{
    __int128 sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return (double)sum;
}

static void add_calls(void *bins, struct arena *scratch, const struct table *calls)
{
    bins_add(bins, scratch, calls);
}

static bool map(struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    struct bins *bins = bins_create(arena, "name", "durationNs");
    if (!map_batches(mapper, &CALLS, add_calls, bins))
        return false;
    struct table *stats = bins_describe(arena, bins, true, mapper->reading->threads);
    stats = table_between(arena, stats, "Count", 1, INT64_MAX);
    round_columns(stats, round_like_sqlite, 1);
    const int64_t *totals = table_ints(stats, "total");
    double *ratios = table_add_reals(stats, "durationRatio"), whole = sum_of(totals, stats->row_count);
    for (size_t row = 0; row < stats->row_count && whole != 0; row++)
        ratios[row] = round_like_sqlite((double)totals[row] * 100 / whole, 2);
    table_add_constant(stats, "rank", INT(mapper->rank));

    stats = table_sort(arena, stats, "-durationRatio, -total, name");
    stats = table_select(arena, stats,
                         "name, durationRatio, totalTimeNs=total, totalCount=Count, averageNs=MeanNs, "
                         "minNs=MinNs, Q1Ns, medNs=MedianNs, Q3Ns, maxNs=MaxNs, stdev=populationStd, rank, run");
    map_emit(mapper, "per_rank", table_select(arena, stats, "name, durationRatio, " RANK_FIGURES));
    map_emit(mapper, "total", table_aggregate(arena, stats, "rank", "totalTimeNs=sum(totalTimeNs)"));
    map_emit_keyed(mapper, "calls",
                   table_drop_nulls(arena, table_select(arena, stats, "name, run, " RANK_FIGURES), "name"), "name");
    return true;
}

/* For each name, the ranks whose `column` equals that of the pooled row: "1, 5". */
static void add_ranks_at(struct arena *arena, struct table *pooled, const char *name, const struct groups *groups,
                         const struct table *ranks, const char *column)
{
    const double *extreme = table_reals(pooled, column), *values = table_reals(ranks, column);
    const int64_t *ids = table_ints(ranks, "rank");
    struct table *chosen = table_with_rows(arena, name, ranks->row_count);
    int64_t *chosen_ids = table_add_ints(chosen, "rank");
    for (size_t row = 0; row < ranks->row_count; row++)
        if (values[row] == extreme[groups->of_row[row]])
            chosen_ids[row] = ids[row];
    table_add_column(pooled, name, COLUMN_TEXT, (union cell *)groups_join_cells(arena, groups, chosen->columns, ", "));
}

/* The peer's formula, which takes each rank's population deviation for a sample one. */
static void add_pooled_deviation(struct arena *arena, struct table *pooled, const struct groups *groups,
                                 const struct table *ranks)
{
    const double *means = table_reals(ranks, "averageNs"), *deviations = table_reals(ranks, "stdev");
    const double *pooled_means = table_reals(pooled, "averageNs");
    const int64_t *counts = table_ints(ranks, "totalCount"), *pooled_counts = table_ints(pooled, "totalCount");
    double *squares = ARENA_ZEROS(arena, double, groups->count), *result = table_add_reals(pooled, "stdev");
    for (size_t row = 0; row < ranks->row_count; row++) {
        double count = (double)counts[row], shift = means[row] - pooled_means[groups->of_row[row]];
        squares[groups->of_row[row]] += (count - 1) * deviations[row] * deviations[row] + count * shift * shift;
    }
    for (size_t group = 0; group < groups->count; group++)
        result[group] = groups->sizes[group] == 1 ? deviations[groups->first_row[group]]
                                                  : sqrt(squares[group] / (double)(pooled_counts[group] - 1));
}

static struct table *pool_ranks(struct arena *arena, const struct table *ranks)
{
    struct groups groups = groups_find(arena, ranks, "name");
    struct table *pooled = groups_aggregate(arena, &groups, ranks, "name",
                                            "totalTimeNs=sum(totalTimeNs), totalCount=sum(totalCount), Q1Ns=min(Q1Ns), "
                                            "medNs=median(medNs), Q3Ns=max(Q3Ns), minNs=min(minNs), maxNs=max(maxNs)");
    const int64_t *totals = table_ints(pooled, "totalTimeNs"), *counts = table_ints(pooled, "totalCount");
    double *means = table_add_reals(pooled, "averageNs");
    for (size_t row = 0; row < pooled->row_count; row++)
        means[row] = (double)totals[row] / (double)counts[row];
    add_pooled_deviation(arena, pooled, &groups, ranks);
    add_ranks_at(arena, pooled, "minRank", &groups, ranks, "minNs");
    add_ranks_at(arena, pooled, "maxRank", &groups, ranks, "maxNs");
    round_columns(pooled, round_like_numpy, 1);
    return pooled;
}

static struct table *with_shares(struct arena *arena, struct table *pooled)
{
    const int64_t *totals = table_ints(pooled, "totalTimeNs");
    double *ratios = table_add_reals(pooled, "timeRatio"), whole = sum_of(totals, pooled->row_count);
    for (size_t row = 0; row < pooled->row_count; row++)
        ratios[row] = whole != 0 ? round_like_numpy((double)totals[row] / whole * 100, 1) : 0;
    return table_select(arena, table_sort(arena, pooled, "-totalTimeNs, name"),
                        "name, timeRatio, totalTimeNs, totalCount, averageNs, Q1Ns, medNs, Q3Ns, minNs, maxNs, stdev, "
                        "minRank, maxRank");
}

static void fold_calls(struct arena *arena, const struct table *calls, const void *unused, struct table **folded)
{
    (void)unused;
    folded[0] = table_select(arena, table_describe_runs(arena, calls, "name"), "name, " DESCRIBED);
    folded[1] = pool_ranks(arena, calls);
}

static bool reduce(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    struct table *folded[2];
    reduce_fold(reducer, "calls", fold_calls, NULL, folded, COUNT_OF(folded));
    if (!folded[0]->row_count)
        return reduce_lacks(reducer, "no CANN call lies in the chosen step");
    const struct table *exact = table_sort(arena, folded[0], "-SumNs, name");
    reduce_result(reducer, &EXACT, exact);
    reduce_pass(reducer, &PER_RANK, "per_rank");
    reduce_result(reducer, &POOLED, with_shares(arena, folded[1]));

    say_costliest(reducer, exact, "Call=name, Count, MedianNs, MaxNs, TotalNs=SumNs", "SumNs", "The costliest calls");
    say_standouts(reducer, reduce_gather(reducer, "total"), "rank", "totalTimeNs", "time in CANN calls");
    return true;
}

const struct recipe cann_api_sum_recipe = {
    .name = "cann_api_sum",
    .question = "Which CANN calls take the host's time, and on which ranks?",
    .version = 1,
    .folder = "CannApiSum",
    .results = {&EXACT, &PER_RANK, &POOLED},
    .rounds = {{{&CALLS}, map, reduce}},
};
