#include "recipes/catalog.h"

#include "base/names.h"

/* In the order that `modes` lists them. Each is defined as `const struct recipe NAME_recipe`. */
// clang-format off
#define BUILT_IN(X) \
    X(all) \
    X(communication_time) \
    X(communication_matrix) \
    X(communication_group_map) \
    X(communication_time_sum) \
    X(communication_matrix_sum) \
    X(slow_link) \
    X(hccl_sum) \
    X(cann_api_sum) \
    X(compute_op_sum) \
    X(mstx_sum) \
    X(operator_shares) \
    X(communication_bottleneck) \
    X(cluster_time_summary) \
    X(cluster_time_compare_summary) \
    X(computational_op_masking) \
    X(free_analysis) \
    X(slow_rank) \
    X(freq_analysis) \
    X(ep_load_balance) \
    X(module_statistic) \
    X(operator_mfu) \
    X(calibrate_npu_gpu) \
    X(mstx2commop) \
    X(p2p_pairing) \
    X(pp_chart) \
    X(export_summary) \
    X(diagnose) \
    X(bubble) \
    X(bottleneck) \
    X(timeline) \
    /* end of the list */
// clang-format on

#define DECLARE(name) extern const struct recipe name##_recipe;
#define ADDRESS(name) &name##_recipe,
BUILT_IN(DECLARE)

struct catalog catalog_built_in(struct arena *arena)
{
    static const struct recipe *const RECIPES[] = {BUILT_IN(ADDRESS)};
    struct catalog catalog = {0};
    for (size_t i = 0; i < COUNT_OF(RECIPES); i++)
        ARENA_PUSH(arena, catalog.recipes, catalog.count, RECIPES[i]);
    return catalog;
}

const struct recipe *catalog_find(struct arena *arena, const struct catalog *catalog, const char *name,
                                  struct error *error)
{
    const char **names = ARENA_ARRAY(arena, const char *, catalog->count + 1);
    for (size_t i = 0; i < catalog->count; i++)
        if (!strcmp(names[i] = catalog->recipes[i]->name, name))
            return catalog->recipes[i];
    names[catalog->count] = EVERYTHING;
    const char *nearest = names_nearest(name, names, catalog->count + 1);
    error_set_kind(error, ERROR_USAGE, "there is no mode \"%s\"%s; `msprof-cluster modes` lists them", name,
                   nearest ? arena_printf(arena, " (did you mean %s?)", nearest) : "");
    return NULL;
}
