/* export_summary: writes kernel_details.csv and api_statistic.csv beside each rank's database. */
#include "base/aggregate.h"
#include "base/join.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/annotate/kernel_details.h"
#include "recipes/edit.h"
#include "recipes/recipe.h"

static const struct need CALLS = {"CANN_API", "connectionId, name:text, startNs, durationNs", .optional = true};

static const struct result_spec RANKS = {"ExportedRanks",
                                         "exported_ranks.csv",
                                         "Each rank's kernels and collectives, and the device's idle time among them.",
                                         {CHART_LINE, "Rank", "WaitNs"}};
static const struct result_spec HOST_CALLS = {
    "ExportedApiCalls",
    "exported_api_calls.csv",
    "The calls' own time on the host. A rank's api_statistic.csv has that of the device's tasks that they launched.",
    {CHART_BAR, "Name", "TotalNs"}};

static struct table *add_up(struct arena *arena, const struct table *durations)
{
    const struct table *totals =
        table_aggregate(arena, table_drop_nulls(arena, durations, "name"), "name",
                        "TotalNs=sum(durationNs), Count=size(durationNs), MeanNs=mean(durationNs), "
                        "MinNs=min(durationNs), MaxNs=max(durationNs)");
    return table_sort(arena, totals, "-TotalNs, name");
}

static void put_csv(struct mapper *mapper, const char *name, const struct table *table, const char *null)
{
    if (table->row_count)
        map_edit(mapper, (struct edit){EDIT_CSV, name, table, null});
}

static bool map(struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    struct kernel_details kernels;
    const struct table *calls;
    if (mapper->location->layout == LAYOUT_MSMONITOR)
        return map_lacks(mapper, "msmonitor's ranks share one folder, so there is no place for each one's files");
    if (!map_begin_edits(mapper, false) || !(calls = map_read(mapper, &CALLS)) ||
        !kernel_details_read(mapper, &kernels))
        return false;
    const struct table *tasks = table_select(arena, map_read(mapper, &DETAILED_TASKS), "connectionId, durationNs");
    const struct table *launched = add_up(
        arena, table_join(arena, tasks, table_select(arena, calls, "connectionId, name"), "connectionId", JOIN_INNER));
    if (!launched->row_count && !kernels.details->row_count)
        return map_lacks(mapper, "it has no kernels and no CANN calls. They are recorded with %s",
                         table_recorded_by("COMPUTE_TASK_INFO"));
    put_csv(mapper, "api_statistic.csv",
            table_select(arena, launched,
                         "API Name=name, Total Time(ns)=TotalNs, Count, Avg Time(ns)=MeanNs, Min Time(ns)=MinNs, "
                         "Max Time(ns)=MaxNs"),
            NULL);
    put_csv(mapper, "kernel_details.csv", kernels.details, "N/A");
    put_csv(mapper, "kernel_waits.csv", kernels.waits, NULL);

    struct table *own =
        add_up(arena, table_between(arena, calls, "startNs", mapper->step.start_ns, mapper->step.end_ns));
    table_add_constant(own, "Rank", INT(mapper->rank));
    map_emit(mapper, "calls", table_select(arena, own, "Rank, Name=name, Count, TotalNs, MeanNs, MinNs, MaxNs"));
    struct table *totals = table_aggregate(arena, kernels.waits, NULL,
                                           "Kernels=size(wait_ns), KernelNs=sum(duration_ns), WaitNs=sum(wait_ns)");
    table_add_constant(totals, "Rank", INT(mapper->rank));
    map_emit(mapper, "ranks", table_select(arena, totals, "Rank, Kernels, KernelNs, WaitNs"));
    return true;
}

static bool reduce(struct reducer *reducer)
{
    const struct table *ranks = reduce_gather(reducer, "ranks");
    reduce_result(reducer, &RANKS, ranks);
    reduce_pass(reducer, &HOST_CALLS, "calls");
    reduce_say(reducer, NULL, "The CSV files of %zu rank%s are beside the databases.", reducer->ranks.count,
               reducer->ranks.count == 1 ? "" : "s");
    reduce_say(reducer, table_top(reducer->arena, ranks, "-WaitNs, Rank", 5), "The ranks whose devices wait the most:");
    return true;
}

const struct recipe export_summary_recipe = {
    .name = "export_summary",
    .question = "What are each rank's kernels and calls, as CSV? (writes to each rank's folder)",
    .version = 1,
    .folder = "ExportSummary",
    .results = {&RANKS, &HOST_CALLS},
    .rounds = {{{&DETAILED_TASKS, &CALLS}, map, reduce, .writes_files = true}},
};
