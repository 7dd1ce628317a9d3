/* communication_time_sum: each operator's time and bandwidth on each rank, with totals for each group and step. */
#include "base/aggregate.h"
#include "base/join.h"
#include "base/number.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/communication/analyzer.h"
#include "recipes/communication/time_json.h"
#include "recipes/communication/time_totals.h"
#include "recipes/standout.h"

#define TIME_COLUMNS                                                                                    \
    "step, rank_id, hccl_op_name, group_name, start_timestamp, elapsed_time, transit_time, wait_time, " \
    "synchronization_time, idle_time, synchronization_time_ratio, wait_time_ratio"
#define BAND_COLUMNS(ratio_type)                                                                  \
    "step, rank_id, hccl_op_name, group_name, band_type, transit_size, transit_time, bandwidth, " \
    "large_packet_ratio" ratio_type ", package_size, count, total_duration"

static const struct need TIMES = {"CommAnalyzerTime",
                                  ANALYZER_KEYS ", start_timestamp:real, elapsed_time=elapse_time:real, "
                                                "transit_time:real, wait_time:real, synchronization_time:real, "
                                                "idle_time:real, transports=_transports:text?, json=_json:blob?"};
static const struct need BANDS = {"CommAnalyzerBandwidth",
                                  ANALYZER_KEYS
                                  ", band_type=transport_type:text, transit_size:real, transit_time:real, "
                                  "bandwidth:real, large_packet_ratio:real, package_size:real, count, "
                                  "total_duration:real",
                                  .optional = true};

static const struct result_spec TIME_RESULT = {
    "ClusterCommunicationTime", "cluster_communication_time.csv",
    "Each operator's time on each rank, in milliseconds. The rows named Total Op Info add up a group's step.",
    /* The peer leaves the ratios at 0. A view has them without a second row for each operator. */
    .view = "CommunicationWaitRatios",
    .then_sql = "DROP VIEW IF EXISTS CommunicationWaitRatios; CREATE VIEW CommunicationWaitRatios AS "
                "SELECT step, rank_id, hccl_op_name, group_name, "
                "coalesce(round(synchronization_time / (synchronization_time + transit_time), 4), 0.0) "
                "AS synchronization_time_ratio, "
                "coalesce(round(wait_time / (wait_time + transit_time), 4), 0.0) AS wait_time_ratio "
                "FROM ClusterCommunicationTime"};
static const struct result_spec BAND_RESULT = {
    "ClusterCommunicationBandwidth", "cluster_communication_bandwidth.csv",
    "Each operator's traffic (MB, ms, GB/s) by transport, with a row for each packet size."};
static const struct result_spec MAPPING_COPY = {"CommunicationGroupMapping", .has_own_database = true};

static void emit_with_totals(struct mapper *mapper, const char *name, struct table *rows, struct table *totals,
                             const char *columns)
{
    table_add_constant(totals, "hccl_op_name", TEXT(text_of(mapper->arena, TOTAL_NAME)));
    table_add_constant(totals, "rank_id", INT(mapper->rank));
    table_add_constant(rows, "rank_id", INT(mapper->rank));
    const struct table *parts[] = {table_select(mapper->arena, rows, columns), totals};
    map_emit(mapper, name, table_concat(mapper->arena, parts, 2));
}

static void emit_times(struct mapper *mapper, struct table *times)
{
    struct table *totals = time_totals(mapper->arena, times, "step, group_name", round_like_numpy);
    table_add_constant(totals, "start_timestamp", REAL(0));
    table_add_constant(times, "synchronization_time_ratio", REAL(0));
    table_add_constant(times, "wait_time_ratio", REAL(0));
    emit_with_totals(mapper, "times", times, totals, TIME_COLUMNS);
    map_emit(mapper, "rank_time",
             table_aggregate(mapper->arena, totals, "rank_id",
                             "elapsed=sum(elapsed_time), transit=sum(transit_time), wait=sum(wait_time)"));
}

static void emit_bands(struct mapper *mapper, struct table *bands)
{
    struct arena *arena = mapper->arena;
    struct table *totals = band_totals(arena, bands, "step, group_name", round_like_numpy);
    table_add_constant(totals, "large_packet_ratio", REAL(0));
    emit_with_totals(mapper, "bands", bands, totals, BAND_COLUMNS(""));

    const double *ratios = table_reals(bands, "large_packet_ratio");
    bool are_whole = true;
    for (size_t row = 0; row < bands->row_count; row++)
        are_whole &= ratios[row] == 0 || ratios[row] == 1;
    struct table *traffic = table_aggregate(arena, table_distinct(arena, totals, "step, group_name, band_type"),
                                            "band_type", "size=sum(transit_size), time=sum(transit_time)");
    table_add_constant(traffic, "are_whole", INT(are_whole));
    map_emit(mapper, "traffic", traffic);
}

static bool map(struct mapper *mapper)
{
    struct table *times = analyzer_read(mapper, &TIMES), *bands = times ? analyzer_read(mapper, &BANDS) : NULL;
    if (!bands)
        return false;
    if (!bands->row_count)
        map_note(mapper, "table CommAnalyzerBandwidth is empty or absent, so there are times but no bandwidths");
    if (is_text_only(mapper->location))
        map_time_json(mapper, times, bands);
    emit_times(mapper, times);
    emit_bands(mapper, bands);
    return true;
}

static void say_times(struct reducer *reducer, struct table *ranks)
{
    const struct table *sums =
        table_aggregate(reducer->arena, ranks, NULL, "elapsed=sum(elapsed), transit=sum(transit), wait=sum(wait)");
    double elapsed_ms = table_reals(sums, "elapsed")[0];
    if (elapsed_ms > 0)
        reduce_say(reducer, NULL, "A rank communicates for %s on average: %.0f%% in transit and %.0f%% waiting.",
                   duration_format(reducer->arena, elapsed_ms * 1e6 / (double)ranks->row_count),
                   table_reals(sums, "transit")[0] / elapsed_ms * 100, table_reals(sums, "wait")[0] / elapsed_ms * 100);
    double *wait_ns = table_add_reals(ranks, "waitNs");
    for (size_t row = 0; row < ranks->row_count; row++)
        wait_ns[row] = table_reals(ranks, "wait")[row] * 1e6;
    if (say_standouts(reducer, ranks, "rank_id", "waitNs", "waiting"))
        reduce_say(reducer, NULL, "A rank that waits little is often the one that the others wait for.");
}

static void say_traffic(struct reducer *reducer, const struct table *traffic)
{
    struct arena *arena = reducer->arena;
    struct table *sums = table_aggregate(arena, traffic, "band_type", "size=sum(size), time=sum(time)");
    add_quotient(sums, "GB/s", "size", "time", round_like_numpy);
    if (sums->row_count)
        reduce_say(reducer,
                   table_select(arena, table_top(arena, sums, "-size", 6), "Transport=band_type, MB=size, GB/s"),
                   "Traffic (SDMA is the sum of the links within a host):");
}

static bool reduce(struct reducer *reducer)
{
    struct table *ranks = reduce_gather(reducer, "rank_time");
    const struct table *traffic = reduce_gather(reducer, "traffic");
    if (!ranks->row_count)
        return reduce_lacks(reducer, "no communication operator lies in the chosen step");
    /* pandas makes a column of whole numbers INTEGER. */
    bool are_whole = !table_between(reducer->arena, traffic, "are_whole", 0, 0)->row_count;
    reduce_pass(reducer, &TIME_RESULT, "times");
    reduce_pass_columns(reducer, &BAND_RESULT, "bands", are_whole ? BAND_COLUMNS(":int") : NULL);
    if (!(reducer->job->exports & EXPORT_DATABASE))
        reduce_result(reducer, &MAPPING_COPY, reduce_earlier(reducer, MAPPING_COPY.table));
    if (all_text_only(reducer))
        reduce_time_json(reducer);
    say_times(reducer, ranks);
    say_traffic(reducer, traffic);
    return true;
}

const struct recipe communication_time_sum_recipe = {
    .name = "communication_time_sum",
    .question = "How long does each communication operator transmit and wait, and at what bandwidth?",
    .version = 1,
    .folder = "CommunicationTimeSum",
    .after = "communication_group_map",
    .results = {&TIME_RESULT, &BAND_RESULT},
    .rounds = {{{&TIMES, &BANDS}, map, reduce}},
};
