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

struct call_times {
    struct table *launched, *own; /* by name: of the tasks that the calls launched, and of the calls themselves */
};

/* The joins' memory is handed back, so that the kernels' list touches no fresh pages for as much. */
static struct call_times time_calls(struct mapper *mapper, const struct table *calls)
{
    struct arena *arena = mapper->arena, *kept = arena_child(arena);
    const struct table *tasks = table_select(arena, map_read(mapper, &DETAILED_TASKS), "connectionId, durationNs");
    struct arena_mark mark = arena_mark(arena);
    tasks = table_join(arena, tasks, table_select(arena, calls, "connectionId, name"), "connectionId", JOIN_INNER);
    calls = table_between(arena, calls, "startNs", mapper->step.start_ns, mapper->step.end_ns);
    struct call_times times = {table_copy(kept, add_up(arena, tasks)), table_copy(kept, add_up(arena, calls))};
    arena_rewind(arena, mark);
    return times;
}

static void put_csv(struct mapper *mapper, const char *name, const struct table *table)
{
    static const struct result_spec AS_IS = {.unit = CSV_AS_IS};
    if (table->row_count)
        map_edit(mapper, (struct edit){EDIT_CSV, name, .csv = result_of_table(&AS_IS, table)});
}

static bool map(struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    struct kernel_details kernels;
    const struct table *calls;
    if (mapper->location->layout == LAYOUT_MSMONITOR)
        return map_lacks(mapper, "msmonitor's ranks share one folder, so there is no place for each one's files");
    if (!map_begin_edits(mapper, false) || !(calls = map_read(mapper, &CALLS)))
        return false;
    struct call_times times = time_calls(mapper, calls);
    if (!kernel_details_read(mapper, &kernels))
        return false;
    if (!times.launched->row_count && !kernels.waits->row_count)
        return map_lacks(mapper, "it has no kernels and no CANN calls. They are recorded with %s",
                         table_recorded_by("COMPUTE_TASK_INFO"));
    put_csv(mapper, "api_statistic.csv",
            table_select(arena, times.launched,
                         "API Name=name, Total Time(ns)=TotalNs, Count, Avg Time(ns)=MeanNs, Min Time(ns)=MinNs, "
                         "Max Time(ns)=MaxNs"));
    if (kernels.waits->row_count)
        map_edit(mapper, (struct edit){EDIT_CSV, "kernel_details.csv", .csv = kernels.details});
    put_csv(mapper, "kernel_waits.csv", kernels.waits);

    table_add_constant(times.own, "Rank", INT(mapper->rank));
    map_emit(mapper, "calls", table_select(arena, times.own, "Rank, Name=name, Count, TotalNs, MeanNs, MinNs, MaxNs"));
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
