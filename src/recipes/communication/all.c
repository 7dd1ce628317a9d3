/* all, communication_time and communication_matrix: what MindStudio Insight opens. Each comes after the communication
 * modes that it stands for, and adds the step times, the hosts and the parallel layout. */
#include "base/aggregate.h"
#include "base/join.h"
#include "base/select.h"
#include "recipes/communication/analyzer.h"
#include "recipes/communication/group_json.h"
#include "recipes/communication/step_times.h"
#include "recipes/communication/step_trace.h"
#include "recipes/standout.h"

static const struct need HOST = {"HOST_INFO", "hostUid:text, hostName:text", .optional = true};
static const struct need RANK_DEVICES = {"RANK_DEVICE_MAP", "rankId, deviceId", .optional = true};
static const struct need DEVICES = {"NPU_INFO", "deviceId=id", .optional = true};

static const struct result_spec STEP_TRACE = {
    "ClusterStepTraceTime", "step_trace_time.csv",
    "Where each step went on each rank, in microseconds, and the greatest of each time in each pipeline stage.",
    /* MindStudio Insight replaces ClusterBaseInfo with its own digest of this table, and marks the file as digested. */
    .then_sql = "PRAGMA user_version=0; DROP TABLE IF EXISTS ClusterBaseInfo"};
static const struct result_spec LAYOUT = {"ClusterRankLayout", "rank_layout.csv",
                                          "Each rank's index along each parallel axis; empty where it is not known."};
static const struct result_spec HOSTS = {"HostInfo", "host_info.csv", "The hosts."};
static const struct result_spec RANK_HOSTS = {"RankDeviceMap", "rank_device_map.csv",
                                              "Each rank's device, host and profile."};
static const struct result_spec BASE_INFO = {"ClusterBaseInfo", "base_info.csv", "The job's parallel arguments."};

static bool map_host(struct mapper *mapper)
{
    const struct location *location = mapper->location;
    if (location->form == FORM_TEXT || is_analysis_only(location))
        return true;
    const struct table *host = map_read(mapper, &HOST);
    struct table *devices = host ? map_read(mapper, &RANK_DEVICES) : NULL;
    if (!devices)
        return false;
    /* Only PyTorch knows the rank when it writes that table. */
    if (location->layout != LAYOUT_PYTORCH || !devices->row_count) {
        if (!devices->row_count && !(devices = map_read(mapper, &DEVICES)))
            return false;
        devices = table_slice(mapper->arena, devices, 0, 1);
        table_add_constant(devices, "rankId", INT(mapper->rank));
    }
    if (!host->row_count || !devices->row_count)
        return true;
    devices = table_select(mapper->arena, devices, "rankId, deviceId");
    table_add_constant(devices, "hostUid", TEXT(table_texts(host, "hostUid")[0]));
    table_add_constant(devices, "hostName", TEXT(table_texts(host, "hostName")[0]));
    table_add_constant(devices, "rank_id", INT(mapper->rank));
    map_emit(mapper, "devices", devices);
    return true;
}

static bool map(struct mapper *mapper)
{
    const struct text *arguments;
    struct table *times = step_times_read(mapper);
    if (!times || !metadata_read(mapper, "distributed_args", &arguments))
        return false;
    table_add_constant(times, "rank_id", INT(mapper->rank));
    map_emit(mapper, "times", times);
    struct table *rank = table_new(mapper->arena, "ranks", "rank_id, arguments:text");
    TABLE_APPEND(rank, INT(mapper->rank), TEXT(arguments));
    map_emit(mapper, "ranks", rank);
    return map_host(mapper);
}

static void reduce_hosts(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    struct table *devices = reduce_gather(reducer, "devices");
    if (!devices)
        return;
    struct rank_set all = capture_ranks(arena, reducer->capture);
    const struct text **paths = table_add_texts(devices, "profilePath");
    for (size_t row = 0; row < devices->row_count; row++)
        paths[row] =
            text_of(arena, reducer->capture->ranks[rank_set_index(all, table_ints(devices, "rank_id")[row])].path);
    reduce_result(reducer, &HOSTS, table_distinct(arena, table_select(arena, devices, "hostUid, hostName"), "hostUid"));
    reduce_result(reducer, &RANK_HOSTS, table_select(arena, devices, "rankId, deviceId, hostUid, profilePath"));
}

static void reduce_layout(struct reducer *reducer, const struct parallelism *sizes)
{
    struct arena *arena = reducer->arena;
    struct table *layout = table_select(arena, reduce_gather(reducer, "ranks"), "rank_id");
    parallelism_add_indexes(sizes, layout);
    reduce_result(reducer, &LAYOUT, layout);
    struct table *info = table_new(arena, "info", "key:text, value:text");
    if (sizes->json)
        TABLE_APPEND(info, TEXT(text_of(arena, "distributed_args")), TEXT(text_of(arena, sizes->json)));
    reduce_result(reducer, &BASE_INFO, info);
}

static void say_steps(struct reducer *reducer, const struct table *times)
{
    static const char *const PARTS[][2] = {{"computing", "Computing"},
                                           {"communication_not_overlapped", "Communication, not overlapped"},
                                           {"free", "Free"}};
    struct arena *arena = reducer->arena;
    struct table *shown = table_new(arena, "parts", "Part:text, MeanNs:real, MaxNs:real, On");
    struct table *ranks = table_select(arena, times, "rank_id");
    for (size_t i = 0; i < COUNT_OF(PARTS); i++) {
        const double *us = table_reals(times, PARTS[i][0]);
        double *ns = table_add_reals(ranks, PARTS[i][0]);
        for (size_t row = 0; row < times->row_count; row++)
            ns[row] = us[row] * 1e3;
        const struct table *stats =
            table_aggregate(arena, table_select(arena, ranks, arena_printf(arena, "ns=%s", PARTS[i][0])), NULL,
                            "mean=mean(ns), row=argmax(ns)");
        int64_t row = table_ints(stats, "row")[0];
        if (row != NULL_INT)
            TABLE_APPEND(shown, TEXT(text_of(arena, PARTS[i][1])), REAL(table_reals(stats, "mean")[0]), REAL(ns[row]),
                         INT(table_ints(ranks, "rank_id")[row]));
    }
    size_t steps = groups_find(arena, times, "step").count;
    reduce_say(reducer, shown, "Where a step goes (%zu step%s):", steps, steps == 1 ? "" : "s");
    say_standouts(reducer, ranks, "rank_id", "computing", "computing");
    say_standouts(reducer, ranks, "rank_id", "free", "free time");
}

static bool reduce(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    const struct table *times = reduce_gather(reducer, "times");
    const struct table *mapping = reduce_earlier(reducer, "CommunicationGroupMapping"),
                       *members = reduce_earlier(reducer, "CommunicationGroupMembers");
    const struct table *stages = stages_find(arena, mapping, members);
    const struct table *ranks = reduce_gather(reducer, "ranks"), *told = table_drop_nulls(arena, ranks, "arguments");
    struct parallelism sizes =
        parallelism_parse(arena, told->row_count ? table_texts(told, "arguments")[0] : NULL, reducer->ranks);
    reduce_result(reducer, &STEP_TRACE, step_trace_table(arena, times, stages, &sizes, false));
    reduce_layout(reducer, &sizes);
    reduce_hosts(reducer);
    if (all_text_only(reducer)) {
        reduce_file_csv(reducer, "cluster_step_trace_time.csv", step_trace_table(arena, times, stages, &sizes, true));
        reduce_group_json(reducer, mapping, members);
    }
    say_steps(reducer, times);
    return true;
}

#define SHARED                                                                        \
    .version = 1, .results = {&STEP_TRACE, &LAYOUT, &HOSTS, &RANK_HOSTS, &BASE_INFO}, \
    .rounds = {{{&METADATA}, map, reduce}}

const struct recipe all_recipe = {
    .name = "all",
    .question = "Where does each step go, and how do the ranks communicate? (for MindStudio Insight)",
    .folder = "All",
    .after = "communication_group_map, communication_time_sum, communication_matrix_sum",
    SHARED,
};

const struct recipe communication_time_recipe = {
    .name = "communication_time",
    .question = "The same as all, without the links between ranks",
    .folder = "CommunicationTime",
    .after = "communication_group_map, communication_time_sum",
    SHARED,
};

const struct recipe communication_matrix_recipe = {
    .name = "communication_matrix",
    .question = "The same as all, without each operator's time and bandwidth",
    .folder = "CommunicationMatrix",
    .after = "communication_group_map, communication_matrix_sum",
    SHARED,
};
