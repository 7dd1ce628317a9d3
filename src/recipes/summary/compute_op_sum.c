/* compute_op_sum: the durations of kernels, by type, and on each rank by type and by name and shape. */
#include "base/aggregate.h"
#include "base/describe.h"
#include "base/join.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/recipe.h"
#include "recipes/standout.h"

#define TYPE "OpType, TaskType"
#define NAME "OpName, OpType, TaskType, InputShapes"

static const struct flag FLAGS[] = {
    {"exclude_op_name", FLAG_SWITCH, .help = "Leave out the table by operator name and shape"},
    {0},
};

static const struct need KERNELS = {
    "COMPUTE_TASK_INFO",
    "globalTaskId, OpName=name:text, OpType=opType:text, TaskType=taskType:text, InputShapes=inputShapes:text"};
static const struct need TASKS = {"TASK", "globalTaskId, durationNs", STEP_STARTS_IN, .by_device = true};

static const struct result_spec ALL_RANKS = {"ComputeOpAllRankStats",
                                             "all_stats.csv",
                                             "Each type of kernel, over all ranks.",
                                             {CHART_BAR, "OpType", "SumNs", "TaskType"}};
static const struct result_spec BY_TYPE = {"ComputeOpPerRankStatsByOpType",
                                           "rank_stats_by_optype.csv",
                                           "Each type on each rank.",
                                           {CHART_LINE, "Rank", "SumNs", "OpType"}};
static const struct result_spec BY_NAME = {"ComputeOpPerRankStatsByOpName",
                                           "rank_stats_by_opname.csv",
                                           "Each kernel name and input shape on each rank.",
                                           {CHART_BAR, "OpName", "SumNs"}};

/* A type's values are its names' runs together. */
static bool emit_rank(struct mapper *mapper, const struct table *runs, struct table *names)
{
    struct arena *arena = mapper->arena;
    struct table *types = table_describe_runs(arena, runs, TYPE);
    table_add_constant(names, "Rank", INT(mapper->rank));
    table_add_constant(types, "Rank", INT(mapper->rank));
    map_emit_keyed(mapper, "runs", table_select(arena, runs, TYPE ", run"), TYPE);
    map_emit(mapper, "total", table_aggregate(arena, types, "Rank", "SumNs=sum(SumNs)"));
    map_emit(mapper, "types",
             table_select(arena, table_sort(arena, types, "-SumNs, " TYPE), TYPE ", " DESCRIBED ", Rank"));
    if (!settings_given(mapper->flags, "exclude_op_name"))
        map_emit(mapper, "names",
                 table_select(arena, table_sort(arena, table_drop_nulls(arena, names, NAME), "-SumNs, " NAME),
                              NAME ", " DESCRIBED ", Rank"));
    return true;
}

static bool map(struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    const struct table *tasks = map_read(mapper, &TASKS);
    if (!tasks)
        return false;
    const struct table *kernels = table_join(arena, map_read(mapper, &KERNELS), tasks, "globalTaskId", JOIN_INNER);

    /* The kernels are sorted once, by name. */
    struct bins *bins = bins_create(arena, NAME, "durationNs");
    bins_add(bins, arena, kernels);
    struct table *names = table_drop_nulls(arena, bins_describe(arena, bins, true, mapper->reading->threads), TYPE);
    if (!mapper->devices.is_piece)
        return emit_rank(mapper, names, names);
    map_emit(mapper, "runs", table_select(arena, names, NAME ", run"));
    return true;
}

static bool join(struct mapper *mapper)
{
    const struct table *runs = table_list_find(mapper->inputs, "runs");
    return emit_rank(mapper, runs, table_describe_runs(mapper->arena, runs, NAME));
}

static struct table *describe_types(struct arena *arena, const struct table *runs, const void *unused)
{
    (void)unused;
    return table_select(arena, table_describe_runs(arena, runs, TYPE), TYPE ", " DESCRIBED);
}

static bool reduce(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    const struct table *all = reduce_partitions(reducer, "runs", describe_types, NULL);
    if (!all->row_count)
        return reduce_lacks(reducer, "no kernel with a known type lies in the chosen steps");

    reduce_result(reducer, &ALL_RANKS, table_sort(arena, all, "-SumNs"));
    reduce_pass_sorted(reducer, &BY_TYPE, "types", "-SumNs");
    reduce_pass_sorted(reducer, &BY_NAME, "names", "-SumNs");

    say_costliest(reducer, all, "Type=OpType, Core=TaskType, Count, MeanNs, MaxNs, TotalNs=SumNs", "SumNs",
                  "The costliest kernel types");
    say_standouts(reducer, reduce_gather(reducer, "total"), "Rank", "SumNs", "kernel time");
    return true;
}

const struct recipe compute_op_sum_recipe = {
    .name = "compute_op_sum",
    .question = "Which kernels take the device's time, and do they take longer on some ranks?",
    .version = 1,
    .folder = "ComputeOpSum",
    .flags = FLAGS,
    .results = {&ALL_RANKS, &BY_TYPE, &BY_NAME},
    .rounds = {{{&KERNELS, &TASKS}, map, reduce, .join = join}},
};
