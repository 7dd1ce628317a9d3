/* mstx_sum: the durations of the program's own mstx spans, on the host and on the device, across the ranks. */
#include "base/aggregate.h"
#include "base/describe.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/recipe.h"
#include "recipes/standout.h"
#include "recipes/summary/mstx_spans.h"

#define SPAN_COLUMNS                                                                                                 \
    "Name, FrameworkDurationNs, FrameworkDurationRatio(%), CannDurationNs, CannDurationRatio(%), DeviceDurationNs, " \
    "DeviceDurationRatio(%), Rank, StepId"

static const struct flag FLAGS[] = {
    {"framework_time", FLAG_SWITCH, .help = "Also find when PyTorch made each mark, which reads three times as much"},
    {0},
};

static const struct result_spec SPANS = {"MSTXMarkStats",
                                         "mark_stats.csv",
                                         "Each span on each rank, and its share of that rank's spans.",
                                         {CHART_LINE, "Rank", "CannDurationNs", "Name"},
                                         CSV_MILLISECONDS,
                                         SPAN_COLUMNS};
static const struct result_spec FRAMEWORK = {"MSTXAllFrameworkStats", "all_fwk_stats.csv",
                                             "Always 0, as in msprof-analyze.", .unit = CSV_MILLISECONDS};
static const struct result_spec CANN = {"MSTXAllCannStats",
                                        "all_cann_stats.csv",
                                        "Each span's time on the host in each step, across the ranks.",
                                        {CHART_BAR, "Name", "SumNs"},
                                        CSV_MILLISECONDS};
static const struct result_spec DEVICE = {"MSTXAllDeviceStats", "all_device_stats.csv",
                                          "The same on the device, with 0 for pairs of marks, as in msprof-analyze.",
                                          .unit = CSV_MILLISECONDS};
static const struct result_spec MARKS = {
    "MSTXMarkDurations",
    "mark_durations.csv",
    "The true time between each pair of marks. The framework's needs --framework_time.",
    {CHART_LINE, "Rank", "DeviceDurationNs", "Name"},
    CSV_MILLISECONDS};

/* Adds PREFIXDurationNs and PREFIXDurationRatio(%), the share of the rank's total. */
static void add_durations(struct arena *arena, struct table *spans, const char *prefix, const char *source)
{
    const struct table *reals = table_select(arena, spans, arena_printf(arena, "ns=%s:real", source));
    const double *ns = table_reals(reals, "ns");
    double total = spans->row_count ? table_reals(table_aggregate(arena, reals, NULL, "ns=sum(ns)"), "ns")[0] : 0;
    table_add_column(spans, arena_printf(arena, "%sDurationNs", prefix), COLUMN_REAL, reals->columns[0].cells);
    double *ratios = table_add_reals(spans, arena_printf(arena, "%sDurationRatio(%%)", prefix));
    for (size_t row = 0; row < spans->row_count; row++)
        ratios[row] = total != 0 ? ns[row] / total * 100 : 0;
}

static bool map(struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    struct table *spans = mstx_spans(mapper, settings_given(mapper->flags, "framework_time"));
    if (!spans)
        return false;
    table_add_constant(spans, "Rank", INT(mapper->rank));
    map_emit(
        mapper, "marks",
        table_select(
            arena, table_between(arena, spans, "isRange", false, false),
            "Name, StepId, Rank, FrameworkDurationNs=frameworkNs, CannDurationNs=cannNs, DeviceDurationNs=deviceNs"));

    table_add_constant(spans, "frameworkNs", INT(0));
    const int64_t *is_range = table_ints(spans, "isRange"), *has_tasks = table_ints(spans, "hasTasks");
    const int64_t *device_ns = table_ints(spans, "deviceNs");
    int64_t *peer_device_ns = table_add_ints(spans, "peerDeviceNs");
    for (size_t row = 0; row < spans->row_count; row++)
        peer_device_ns[row] = is_range[row] && has_tasks[row] ? device_ns[row] : 0;
    add_durations(arena, spans, "Framework", "frameworkNs");
    add_durations(arena, spans, "Cann", "cannNs");
    add_durations(arena, spans, "Device", "peerDeviceNs");
    map_emit(mapper, "spans", table_select(arena, spans, SPAN_COLUMNS ", frameworkNs, cannNs, peerDeviceNs"));
    return true;
}

static struct table *across_ranks(struct arena *arena, const struct table *spans, const char *value)
{
    spans = table_drop_nulls(arena, table_select(arena, spans, arena_printf(arena, "StepId, Name, Rank, ns=%s", value)),
                             "Name");
    struct table *stats = table_describe(arena, spans, "StepId, Name", "ns");
    const struct table *rows = table_aggregate(arena, spans, "StepId, Name", "min=argmin(ns), max=argmax(ns)");
    const int64_t *ranks = table_ints(spans, "Rank"), *min_row = table_ints(rows, "min"),
                  *max_row = table_ints(rows, "max");
    const double *min = table_reals(stats, "MinNs"), *max = table_reals(stats, "MaxNs");
    const double *q3 = table_reals(stats, "Q3Ns"), *sum = table_reals(stats, "SumNs");
    int64_t *min_rank = table_add_ints(stats, "MinRank"), *max_rank = table_add_ints(stats, "MaxRank");
    double *dispersion = table_add_reals(stats, "Dispersion(%)");
    for (size_t row = 0; row < stats->row_count; row++) {
        bool all_zero = min[row] == 0 && max[row] == 0;
        if (min_row[row] != NULL_INT) {
            min_rank[row] = all_zero ? 0 : ranks[min_row[row]];
            max_rank[row] = all_zero ? 0 : ranks[max_row[row]];
        }
        dispersion[row] = sum[row] != 0 ? (max[row] - q3[row]) / sum[row] * 100 : 0;
    }
    return table_select(arena, table_sort(arena, stats, "StepId, -Dispersion(%), Name"),
                        "Name, Count:real, MeanNs, StdNs, MinNs, MinRank, Q1Ns, MedianNs, Q3Ns, MaxNs, MaxRank, SumNs, "
                        "Dispersion(%), StepId");
}

static bool reduce(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    struct table *spans = table_sort(arena, reduce_gather(reducer, "spans"), "-CannDurationRatio(%)");
    if (!spans->row_count)
        return reduce_lacks(reducer, "there is no mstx range with a stream, and no pair of marks X_start and X_stop");
    int64_t *index = table_add_ints(spans, "index");
    for (size_t row = 0; row < spans->row_count; row++)
        index[row] = (int64_t)row;
    const struct table *host = across_ranks(arena, spans, "cannNs");
    reduce_result(reducer, &SPANS, table_select(arena, spans, "index, " SPAN_COLUMNS));
    reduce_result(reducer, &FRAMEWORK, across_ranks(arena, spans, "frameworkNs"));
    reduce_result(reducer, &CANN, host);
    reduce_result(reducer, &DEVICE, across_ranks(arena, spans, "peerDeviceNs"));
    reduce_pass(reducer, &MARKS, "marks");

    say_costliest(reducer, host, "Span=Name, Step=StepId, MedianNs, MaxNs, On=MaxRank", "SumNs",
                  "The longest spans on the host");
    say_standouts(reducer, spans, "Rank", "cannNs", "host time within spans");
    return true;
}

const struct recipe mstx_sum_recipe = {
    .name = "mstx_sum",
    .question = "How long do the spans that the program marked with mstx take, and where do the ranks differ?",
    .version = 1,
    .folder = "MstxSum",
    .flags = FLAGS,
    .results = {&SPANS, &FRAMEWORK, &CANN, &DEVICE, &MARKS},
    .rounds = {{{&MSTX_EVENTS_NEED, &MSTX_TASKS_NEED, &MSTX_STEPS_NEED}, map, reduce}},
};
