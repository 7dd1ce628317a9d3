/* calibrate_npu_gpu: each module's kernel time beside that of the same model on a GPU. The baseline is read first, so
 * that only the ranks that it has a device for are mapped. */
#include <inttypes.h>

#include "base/aggregate.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/model/gpu_modules.h"
#include "recipes/model/launches.h"
#include "recipes/model/module_matches.h"
#include "recipes/model/module_stats.h"
#include "recipes/model/side_by_side.h"
#include "recipes/recipe.h"

static const struct flag FLAGS[] = {
    {"baseline_profiling_path", FLAG_PATH, "FILE", NULL, "The GPU profile, from nsys export --type sqlite"},
    {"fuzzy_threshold", FLAG_REAL, "RATIO", "0.8", "How alike two modules' names must be, up to 1; 0 wants them equal"},
    {"gpu_modules", FLAG_TEXT, "WORD,...", "Qwen,Attention,Linear,RMSNorm,Embedding,Sampler,Logits",
     "An NVTX range is a module if its name holds one of these"},
    {"dump_intermediate_results", FLAG_SWITCH, .help = "Also write each side's own table"},
    {0},
};

static const struct result_spec MATCHES = {
    "ModuleCalibration",
    "module_calibration.csv",
    "Each module's kernel time on the NPU and on the GPU. Only forward modules are matched, each to one other.",
    {CHART_BAR, "NpuModule", "DiffNs"}};

static double total_ns(struct arena *arena, const struct table *table, const char *column)
{
    const struct table *sum = table_aggregate(arena, table, NULL, arena_printf(arena, "sum=sum(%s)", column));
    return sum->row_count ? table_reals(sum, "sum")[0] : 0;
}

static bool read_baseline(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    const char *path = settings_text(reducer->flags, "baseline_profiling_path");
    double threshold = settings_real(reducer->flags, "fuzzy_threshold");
    if (!(threshold >= 0 && threshold <= 1))
        return error_set_kind(reducer->error, ERROR_USAGE, "--fuzzy_threshold must be from 0 to 1");
    struct arena *scratch = arena_temporary(arena);
    struct nsight profile;
    bool ok = nsight_read(scratch, path, reducer->scratch_folder, &profile, reducer->error);
    const struct table *all =
        ok ? table_copy(arena, gpu_module_stats(scratch, &profile, settings_text(reducer->flags, "gpu_modules")))
           : NULL;
    arena_destroy(scratch);
    if (!ok)
        return error_prefix(reducer->error,
                            "the GPU profile (from nsys profile --trace=cuda,nvtx, exported as sqlite)");
    struct table *gpu = reducer->state = table_drop_nulls(arena, all, "module");
    if (!gpu->row_count)
        return reduce_lacks(reducer,
                            "no kernel in %s lies in a module's NVTX range; name the modules with --gpu_modules",
                            path_name(path));
    double outside = 1 - total_ns(arena, gpu, "totalNs") / total_ns(arena, all, "totalNs");
    if (outside >= 0.01)
        reduce_note(reducer,
                    "%.0f%% of the GPU's kernel time lies in no module; --gpu_modules says which ranges are modules",
                    100 * outside);

    struct rank_set devices = rank_set_of(arena, table_ints(gpu, "device"), gpu->row_count), sets[2] = {{0}};
    for (size_t i = 0; i < reducer->ranks.count; i++) {
        struct rank_set *set = &sets[rank_set_has(devices, reducer->ranks.items[i])];
        ARENA_PUSH(arena, set->items, set->count, reducer->ranks.items[i]);
    }
    if (!sets[true].count)
        return reduce_lacks(reducer,
                            "a rank is compared with the GPU of the same number, but the GPUs are %s and the ranks %s",
                            rank_set_format(arena, devices), rank_set_format(arena, reducer->ranks));
    if (sets[false].count)
        reduce_note(reducer, "not compared, since the GPU profile has no device of that number: rank%s %s",
                    sets[false].count > 1 ? "s" : "", rank_set_format(arena, sets[false]));
    reduce_choose_ranks(reducer, sets[true].items, sets[true].count);
    return true;
}

static bool map(struct mapper *mapper)
{
    const struct table *stats = read_module_stats(mapper);
    if (stats)
        map_emit(mapper, "npu",
                 table_select(mapper->arena, stats,
                              "parent, module, name, isBackward, op, kernels, totalNs, meanNs, count"));
    return stats != NULL;
}

/* The peer gives each rank a table and a workbook of its own. */
static void add_report(struct reducer *reducer, int64_t rank, const char *table, const char *file, const char *merged,
                       const struct table *report)
{
    struct arena *arena = reducer->arena;
    struct result_spec *specs = ARENA_ZEROS(arena, struct result_spec, 3);
    specs[0].table = arena_printf(arena, "%sRank%" PRId64, table, rank);
    specs[1].csv = arena_printf(arena, "%s_%" PRId64 ".csv", file, rank);
    specs[2].workbook = (struct workbook_spec){file, "Rank", NULL, merged, " "};
    reduce_result(reducer, &specs[0], with_spaces_for_nulls(arena, report));
    reduce_result(reducer, &specs[1], report);
    struct table *ranked = table_select(arena, report, NULL);
    table_add_constant(ranked, "Rank", INT(rank));
    reduce_result(reducer, &specs[2], ranked);
}

static struct table *compare_rank(struct reducer *reducer, int64_t rank)
{
    static const char OWN_COLUMNS[] = "Parent Module=parent, Module=module, Op Name=op, Op Count=count, "
                                      "Kernel List=kernels, Total Kernel Duration(us)=totalUs, "
                                      "Avg Kernel Duration(us)=meanUs";
    struct arena *arena = reducer->arena;
    double threshold = settings_real(reducer->flags, "fuzzy_threshold");
    const struct table *gpu = table_between(arena, reducer->state, "device", rank, rank);
    const struct table *npu = reduce_of_rank(reducer, arena, "npu", rank);
    const struct table *gpu_sums = sum_by_operator(arena, gpu), *npu_sums = sum_by_operator(arena, npu);
    add_report(reducer, rank, "CompareProfileReport", "compare_profile_report",
               "(GPU) Parent Module, (GPU) Module, (NPU) Parent Module, (NPU) Module",
               side_by_side(arena, gpu_sums, npu_sums, threshold > 0));
    if (settings_given(reducer->flags, "dump_intermediate_results")) {
        add_report(reducer, rank, "GPUProfile", "gpu_report", "Parent Module, Module",
                   table_select(arena, gpu_sums, OWN_COLUMNS));
        add_report(reducer, rank, "NPUProfile", "npu_report", "Parent Module, Module",
                   table_select(arena, npu_sums, OWN_COLUMNS));
    }
    struct table *matches =
        match_modules(arena, table_select(arena, gpu, "parent, name=module, totalNs"), npu, threshold);
    table_add_constant(matches, "Rank", INT(rank));
    return table_select(
        arena, matches,
        "Rank, Match, NpuParent, NpuModule, GpuParent, GpuModule, Likeness, NpuNs, GpuNs, DiffNs, Ratio");
}

static void say_differences(struct reducer *reducer, const struct table *matches)
{
    struct arena *arena = reducer->arena;
    const struct table *paired = table_drop_nulls(arena, matches, "DiffNs");
    if (!paired->row_count) {
        reduce_say(reducer, NULL, "No module has a partner on the GPU. Lower --fuzzy_threshold, or set --gpu_modules.");
        return;
    }
    double npu_ns = total_ns(arena, paired, "NpuNs"), gpu_ns = total_ns(arena, paired, "GpuNs");
    const struct table *modules = table_aggregate(arena, paired, "NpuModule, GpuModule",
                                                  "NpuNs=sum(NpuNs), GpuNs=sum(GpuNs), DiffNs=sum(DiffNs)");
    reduce_say(reducer, table_top(arena, modules, "-DiffNs, NpuModule", 5),
               "The matched modules take %s on the NPU and %s on the GPU. Where the NPU loses the most:",
               duration_format(arena, npu_ns), duration_format(arena, gpu_ns));
    if (paired->row_count < matches->row_count)
        reduce_say(
            reducer, NULL, "Without a partner: %s on the NPU, of which %s is the backward pass, and %s on the GPU.",
            duration_format(arena, total_ns(arena, matches, "NpuNs") - npu_ns),
            duration_format(arena, total_ns(arena, table_where(arena, matches, "Match", text_is, "backward"), "NpuNs")),
            duration_format(arena, total_ns(arena, matches, "GpuNs") - gpu_ns));
}

static bool reduce(struct reducer *reducer)
{
    const struct table **parts = ARENA_ARRAY(reducer->arena, const struct table *, reducer->ranks.count);
    for (size_t i = 0; i < reducer->ranks.count; i++)
        parts[i] = compare_rank(reducer, reducer->ranks.items[i]);
    const struct table *matches = table_concat(reducer->arena, parts, reducer->ranks.count);
    reduce_result(reducer, &MATCHES, matches);
    say_differences(reducer, matches);
    return true;
}

const struct recipe calibrate_npu_gpu_recipe = {
    .name = "calibrate_npu_gpu",
    .question = "Which modules are slower on the NPU than on a GPU?",
    .version = 1,
    .folder = "CalibrateNpuGpu",
    .flags = FLAGS,
    .side_input = "baseline_profiling_path",
    .results = {&MATCHES},
    .rounds = {{.reduce = read_baseline}, {{LAUNCH_NEEDS}, map, reduce}},
};
