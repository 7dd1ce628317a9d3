#include "recipes/model/module_matches.h"

#include "base/aggregate.h"
#include "base/likeness.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/model/side_by_side.h"

struct side {
    size_t count;
    const struct text **parents, **names, **plain_parents, **plain_names;
    const double *totals_ns;
    const int64_t *is_backward;
    bool *is_taken;
};

static struct side list_modules(struct arena *arena, const struct table *stats)
{
    struct table *all = table_select(arena, stats, NULL);
    if (!table_find(all, "isBackward"))
        table_add_constant(all, "isBackward", INT(0));
    struct table *modules =
        table_sort(arena, table_aggregate(arena, all, "parent, name, isBackward", "totalNs=sum(totalNs)"),
                   "parent, name, isBackward");
    struct side side = {modules->row_count,
                        table_texts(modules, "parent"),
                        table_texts(modules, "name"),
                        table_add_texts(modules, "plainParent"),
                        table_add_texts(modules, "plainName"),
                        table_reals(modules, "totalNs"),
                        table_ints(modules, "isBackward"),
                        ARENA_ZEROS(arena, bool, modules->row_count)};
    for (size_t row = 0; row < side.count; row++) {
        side.parents[row] = text_of(arena, side.parents[row]->chars + strspn(side.parents[row]->chars, "/"));
        side.plain_parents[row] = without_vendor(arena, side.parents[row]);
        side.plain_names[row] = without_vendor(arena, side.names[row]);
    }
    return side;
}

static double likeness_from(struct arena *arena, const struct text *a, const struct text *b, double threshold)
{
    return text_equal(a, b) ? 1 : likeness_bound(a, b) < threshold ? 0 : likeness(arena, a, b);
}

/* The pairs that are alike enough, the most alike first. A threshold of 0 allows only equal names, as for the peer. */
static struct table *list_candidates(struct arena *arena, struct side gpu, struct side npu, double threshold)
{
    struct table *pairs = table_new(arena, "pairs", "npu, gpu, least:real, sum:real");
    threshold = threshold > 0 ? threshold : 1;
    for (size_t n = 0; n < npu.count; n++) {
        for (size_t g = 0; g < gpu.count && !npu.is_backward[n]; g++) {
            double names = likeness_from(arena, gpu.plain_names[g], npu.plain_names[n], threshold);
            double parents =
                names < threshold ? 0 : likeness_from(arena, gpu.plain_parents[g], npu.plain_parents[n], threshold);
            if (parents >= threshold)
                TABLE_APPEND(pairs, INT(n), INT(g), REAL(MIN_OF(names, parents)), REAL(names + parents));
        }
    }
    return table_sort(arena, pairs, "-sum");
}

/* `n` or `g` may be NO_ROW. */
static void add_row(struct table *matches, const char *match, struct side npu, size_t n, struct side gpu, size_t g,
                    double score)
{
    bool has_npu = n != NO_ROW, has_gpu = g != NO_ROW;
    double npu_ns = has_npu ? npu.totals_ns[n] : NULL_REAL, gpu_ns = has_gpu ? gpu.totals_ns[g] : NULL_REAL;
    TABLE_APPEND(matches, TEXT(text_of(matches->arena, match)), TEXT(has_npu ? npu.parents[n] : NULL),
                 TEXT(has_npu ? npu.names[n] : NULL), TEXT(has_gpu ? gpu.parents[g] : NULL),
                 TEXT(has_gpu ? gpu.names[g] : NULL), REAL(score), REAL(npu_ns), REAL(gpu_ns), REAL(npu_ns - gpu_ns),
                 REAL(gpu_ns > 0 ? npu_ns / gpu_ns : NULL_REAL));
}

struct table *match_modules(struct arena *arena, const struct table *gpu_stats, const struct table *npu_stats,
                            double threshold)
{
    struct side gpu = list_modules(arena, gpu_stats), npu = list_modules(arena, npu_stats);
    struct table *matches = table_new(arena, "matches",
                                      "Match:text, NpuParent:text, NpuModule:text, GpuParent:text, GpuModule:text, "
                                      "Likeness:real, NpuNs:real, GpuNs:real, DiffNs:real, Ratio:real");
    const struct table *pairs = list_candidates(arena, gpu, npu, threshold);
    const int64_t *npu_rows = table_ints(pairs, "npu"), *gpu_rows = table_ints(pairs, "gpu");
    const double *scores = table_reals(pairs, "least");
    for (size_t row = 0; row < pairs->row_count; row++) {
        size_t n = (size_t)npu_rows[row], g = (size_t)gpu_rows[row];
        if (npu.is_taken[n] || gpu.is_taken[g])
            continue;
        npu.is_taken[n] = gpu.is_taken[g] = true;
        add_row(matches, scores[row] == 1 ? "exact" : "fuzzy", npu, n, gpu, g, scores[row]);
    }
    for (size_t n = 0; n < npu.count; n++)
        if (!npu.is_taken[n])
            add_row(matches, npu.is_backward[n] ? "backward" : "npu only", npu, n, gpu, NO_ROW, NULL_REAL);
    for (size_t g = 0; g < gpu.count; g++)
        if (!gpu.is_taken[g])
            add_row(matches, "gpu only", npu, NO_ROW, gpu, g, NULL_REAL);
    return table_sort(arena, matches, "-DiffNs, -NpuNs, -GpuNs");
}
