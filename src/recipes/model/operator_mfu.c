/* operator_mfu: how much of the chip's peak each operator uses, by kernel, by range and by module. */
#include "base/aggregate.h"
#include "base/join.h"
#include "base/number.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/model/flops.h"
#include "recipes/model/launches.h"
#include "recipes/model/module_stats.h"
#include "recipes/recipe.h"

#define MODULE_COLUMNS                                                                                            \
    "rank_id, parent_module=parent, module, op_name=op, kernel_list=kernels, total_kernel_duration(ns)=totalNs, " \
    "avg_kernel_duration(ns)=meanNs, op_count=count"
#define MODULE_HEADINGS                                                                                       \
    "Rank ID=rank_id, Parent Module=parent_module, Module=module, Op Name=op_name, Kernel List=kernel_list, " \
    "Total Kernel Duration(ns)=total_kernel_duration(ns), Avg Kernel Duration(ns)=avg_kernel_duration(ns), "  \
    "Op Count=op_count"

static const struct result_spec KERNELS = {
    "OperatorMFU", "operator_mfu_kernel.csv",
    "Each kernel, credited with all the FLOPs of its range: too high where a range has several. See RangeMFU.",
    .workbook = {"operator_mfu_kernel", "rank_id",
                 "Rank ID=rank_id, Op Name=op_name, Kernel Name=kernel_name, Kernel Start(ns)=kernel_start(ns), "
                 "Kernel End(ns)=kernel_end(ns), Kernel Duration(ns)=kernel_duration(ns), MFU=mfu, actual_tflops, "
                 "chip_peak_tflops, flops, flops_op_name, input_shapes, output_shapes"}};
static const struct result_spec MODULES = {
    "ModuleMFU", "operator_mfu_module.csv",
    "Each operator of each module, with the mean of its kernels' figures above.",
    .workbook = {"operator_mfu_module", "rank_id", MODULE_HEADINGS ", Avg MFU=avg_mfu", "Parent Module, Module"}};
static const struct result_spec MODULES_WITHOUT_MFU = {
    "ModuleMFU", "operator_mfu_module.csv", "Each operator of each module. None has an MFU.",
    .workbook = {"operator_mfu_module", "rank_id", MODULE_HEADINGS, "Parent Module, Module"}};
static const struct result_spec RANGES = {"RangeMFU", "range_mfu.csv",
                                          "Each range's FLOPs over the time of all its kernels."};

static struct table *list_kernels(struct arena *arena, const struct table *credited)
{
    struct table *kernels = table_select(
        arena, table_drop_nulls(arena, credited, "mfu"),
        "rank_id, op_name=op, kernel_name=kernel, kernel_start(ns)=startNs, kernel_end(ns)=endNs, "
        "kernel_duration(ns)=durationNs:real, mfu, actual_tflops=tflops, chip_peak_tflops=peakTflops, flops, "
        "flops_op_name=flopsName, input_shapes=inputShapes, output_shapes=outputShapes");
    const double *exact = table_reals(kernels, "mfu");
    double *rounded = table_add_reals(kernels, "mfu");
    for (size_t row = 0; row < kernels->row_count; row++)
        rounded[row] = round_like_numpy(exact[row], 4);
    return kernels;
}

/* `possible` is what the chip could have done in the time of the ranges that have a peak, and `done` what it did. */
static struct table *add_up_ranges(struct arena *arena, const struct table *all)
{
    struct table *ranges = table_select(arena, all, NULL);
    const double *flops = table_reals(ranges, "Flops"), *mfu = table_reals(ranges, "MFU");
    double *done = table_add_reals(ranges, "done"), *possible = table_add_reals(ranges, "possible");
    for (size_t row = 0; row < ranges->row_count; row++) {
        possible[row] = flops[row] / mfu[row];
        done[row] = isnan(mfu[row]) ? NULL_REAL : flops[row];
    }
    return table_aggregate(arena, ranges, "Rank, OpName",
                           "Calls=size(Flops), KernelNs=sum(KernelNs), Flops=sum(Flops), done=sum(done), "
                           "possible=sum(possible)");
}

static bool map(struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    const struct table *modules = read_modules(mapper), *launches = read_launches(mapper);
    struct flops flops;
    if (!launches || !flops_read(mapper, launches, &flops))
        return false;
    struct table *credited = table_join(arena, launches, flops.kernels, "kernel, startNs, endNs", JOIN_LEFT);
    struct table *stats = module_stats(arena, modules, credited);
    if (!flops.ranges->row_count && !stats->row_count)
        return map_lacks(mapper, "no mstx range in the domain mfu_flops holds a kernel. They are recorded with "
                                 "with_flops=True and mstx=True");
    if (!flops.ranges->row_count)
        map_note(mapper, "no mstx range in the domain mfu_flops holds a kernel, so there is no MFU");
    table_add_constant(credited, "rank_id", INT(mapper->rank));
    table_add_constant(stats, "rank_id", INT(mapper->rank));
    table_add_constant(flops.ranges, "Rank", INT(mapper->rank));
    map_emit(mapper, "kernels", list_kernels(arena, credited));
    map_emit(mapper, "modules", table_select(arena, stats, MODULE_COLUMNS ", avg_mfu=mfu"));
    map_emit(mapper, "ranges",
             table_select(arena, flops.ranges,
                          "Rank, OpName, Start(ns), Kernels, KernelNs, Flops, Tflops, PeakTflops, MFU"));
    map_emit(mapper, "totals", add_up_ranges(arena, flops.ranges));
    map_emit(
        mapper, "has_mfu",
        table_slice(arena, table_where(arena, table_select(arena, stats, "mfu"), "mfu", text_contains, "%"), 0, 1));
    return true;
}

static struct table *rates_by(struct arena *arena, const struct table *totals, const char *key)
{
    struct table *rates = table_aggregate(
        arena, totals, key,
        "Calls=sum(Calls), KernelNs=sum(KernelNs), Flops=sum(Flops), done=sum(done), possible=sum(possible)");
    const double *flops = table_reals(rates, "Flops"), *done = table_reals(rates, "done"),
                 *possible = table_reals(rates, "possible");
    const int64_t *times_ns = table_ints(rates, "KernelNs");
    double *tflops = table_add_reals(rates, "TFLOP/s"), *percent = table_add_reals(rates, "MFU(%)");
    for (size_t row = 0; row < rates->row_count; row++) {
        tflops[row] = flops[row] / (double)times_ns[row] / 1e3;
        percent[row] = 100 * done[row] / possible[row];
    }
    return table_select(arena, rates, arena_printf(arena, "%s, Calls, KernelNs, TFLOP/s, MFU(%%)", key));
}

static bool reduce(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    reduce_pass(reducer, &KERNELS, "kernels");
    if (reduce_gather(reducer, "has_mfu")->row_count)
        reduce_pass(reducer, &MODULES, "modules");
    else
        reduce_pass_columns(reducer, &MODULES_WITHOUT_MFU, "modules",
                            "rank_id, parent_module, module, op_name, kernel_list, total_kernel_duration(ns), "
                            "avg_kernel_duration(ns), op_count");
    reduce_pass(reducer, &RANGES, "ranges");
    const struct table *totals = reduce_gather(reducer, "totals");
    if (!totals->row_count) {
        reduce_say(reducer, NULL, "No FLOPs were recorded, so ModuleMFU has only the kernels' times.");
        return true;
    }
    reduce_say(reducer, table_top(arena, rates_by(arena, totals, "OpName"), "-KernelNs, OpName", 8),
               "The operators that state their FLOPs, the costliest first:");
    if (reducer->ranks.count > 1)
        reduce_say(reducer, table_top(arena, rates_by(arena, totals, "Rank"), "TFLOP/s, Rank", 3),
                   "The ranks where they run slowest:");
    return true;
}

const struct recipe operator_mfu_recipe = {
    .name = "operator_mfu",
    .question = "How much of the chip's peak FLOP/s does each operator use?",
    .version = 1,
    .folder = "OperatorMfu",
    .results = {&KERNELS, &MODULES, &RANGES},
    .rounds = {{{LAUNCH_NEEDS, &KERNEL_SHAPES}, map, reduce, .reads_chip = true}},
};
