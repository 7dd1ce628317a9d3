/* module_statistic: the kernels' time in each module of the model, operator by operator. */
#include "base/aggregate.h"
#include "base/select.h"
#include "recipes/model/launches.h"
#include "recipes/model/module_stats.h"
#include "recipes/recipe.h"
#include "recipes/standout.h"

static const struct result_spec PLACES = {
    "ModuleStatistic",
    "module_statistic.csv",
    "Each operator of each module on each rank, with the time of the kernels that it launched.",
    {CHART_BAR, "module", "totalKernelDuration(ns)"},
    .workbook = {"module_statistic", "rankID",
                 "Parent Module=parentModule, Module=module, Op Name=opName, Kernel List=kernelList, "
                 "Total Kernel Duration(ns)=totalKernelDuration(ns), Avg Kernel Duration(ns)=avgKernelDuration(ns), "
                 "Op Count=opCount",
                 "Parent Module, Module"}};

static bool map(struct mapper *mapper)
{
    struct table *stats = read_module_stats(mapper);
    if (!stats)
        return false;
    table_add_constant(stats, "Rank", INT(mapper->rank));
    map_emit(
        mapper, "places",
        table_select(mapper->arena, stats,
                     "parentModule=parent, module, opName=op, kernelList=kernels, totalKernelDuration(ns)=totalNs, "
                     "avgKernelDuration(ns)=meanNs, opCount=count, rankID=Rank"));
    map_emit(mapper, "totals",
             table_aggregate(mapper->arena, stats, "Rank, name, isBackward", "Calls=sum(count), TotalNs=sum(totalNs)"));
    return true;
}

static bool reduce(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    reduce_pass(reducer, &PLACES, "places");
    const struct table *totals = reduce_gather(reducer, "totals");
    struct table *modules =
        table_aggregate(arena, totals, "name, isBackward", "Calls=sum(Calls), TotalNs=sum(TotalNs)");
    const struct text *names[] = {text_of(arena, "forward"), text_of(arena, "backward")};
    const struct text **passes = table_add_texts(modules, "Pass");
    const int64_t *is_backward = table_ints(modules, "isBackward");
    for (size_t row = 0; row < modules->row_count; row++)
        passes[row] = names[is_backward[row] != 0];
    say_costliest(reducer, modules, "Module=name, Pass, Operators=Calls, TotalNs", "TotalNs",
                  "The modules with the most kernel time of their own");
    return true;
}

const struct recipe module_statistic_recipe = {
    .name = "module_statistic",
    .question = "Which of the model's modules take the kernels' time?",
    .version = 1,
    .folder = "ModuleStatistic",
    .results = {&PLACES},
    .rounds = {{{LAUNCH_NEEDS}, map, reduce}},
};
