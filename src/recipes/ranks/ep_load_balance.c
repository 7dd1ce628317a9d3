/* ep_load_balance: how evenly the tokens are spread over the ranks of each expert-parallel group. */
#include "base/aggregate.h"
#include "base/join.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/group_roles.h"
#include "recipes/ranks/tokens.h"
#include "recipes/recipe.h"

enum { LISTED_GROUPS = 20, SHOWN = 5 };

static const struct need KERNELS = {"COMPUTE_TASK_INFO", "globalTaskId, opType:text, inputShapes:text"};
/* A kernel of a replayed graph has a task for each time that it ran. */
static const struct need RUNS = {"TASK", "globalTaskId", STEP_LIES_IN};

static const struct result_spec RANKS = {"EPTokensSummary",
                                         "ep_tokens_summary.csv",
                                         "The tokens that each rank's GroupedMatmul kernels were given.",
                                         {CHART_BAR, "rank", "inputShapesSummary"}};
static const struct result_spec TOP_GROUPS = {"TopEPTokensInfo",
                                              "top_ep_tokens_info.csv",
                                              "The groups with the widest gap between their ranks' tokens.",
                                              {CHART_BAR, "epRanks", "tokensDiff"}};
static const struct result_spec BALANCE = {
    "EPGroupBalance", "ep_group_balance.csv",
    "Every group, named exp or ep, with its busiest and its idlest rank. The busiest sets the group's pace."};

/* As "0,8"; NULL if the rank is in no such group. */
static const struct text *members_of(struct arena *arena, const struct table *groups, const char *role)
{
    groups = table_where(arena, groups, "role", text_is, role);
    const struct table *members =
        groups->row_count ? group_roles_members(arena, table_texts(groups, "ranks")[0]) : NULL;
    if (!members || !members->row_count)
        return NULL;
    struct groups all = groups_find(arena, members, NULL);
    return groups_join_cells(arena, &all, table_column(members, "rank"), ",")[0];
}

static bool map(struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    const struct table *groups = group_roles_read(mapper);
    if (!groups)
        return false;
    struct table *kernels = table_where(arena, map_read(mapper, &KERNELS), "opType", text_is, "GroupedMatmul");
    kernels = table_join(arena, map_read(mapper, &RUNS), kernels, "globalTaskId", JOIN_INNER);
    struct groups distinct = groups_find(arena, kernels, "inputShapes");
    const struct text **shapes = table_texts(kernels, "inputShapes");
    int64_t *tokens = table_add_ints(kernels, "tokens");
    for (size_t row = 0; row < kernels->row_count; row++) {
        uint32_t first = distinct.first_row[distinct.of_row[row]];
        if (shapes[row])
            tokens[row] = first < row ? tokens[first] : tokens_of_shapes(shapes[row]->chars, shapes[row]->size);
    }
    if (!kernels->row_count) /* a pipeline stage may have no experts */
        return true;
    struct table *total =
        table_aggregate(arena, kernels, NULL, "tokens=sum(tokens), known=count(tokens), all=size(tokens)");
    int64_t known = table_ints(total, "known")[0];
    if (!known)
        return map_lacks(mapper, "its GroupedMatmul kernels have no input shapes, which are recorded with "
                                 "profiler_level=Level1 or higher");
    if ((size_t)known < kernels->row_count)
        map_note(mapper, "some GroupedMatmul kernels have no input shapes, and are not counted");
    const struct text *peer_group = members_of(arena, groups, "exp");
    const struct text *group = peer_group ? peer_group : members_of(arena, groups, "ep");
    if (!group)
        map_note(mapper, "parallel_group_info names no exp or ep group; all such ranks are compared as one group");
    table_add_constant(total, "rank", INT(mapper->rank));
    table_add_constant(total, "epRanks", TEXT(peer_group ? peer_group : text_of(arena, "")));
    table_add_constant(total, "Ranks", TEXT(group ? group : text_of(arena, "")));
    map_emit(mapper, "tokens", total);
    return true;
}

static void list_like_peer(struct reducer *reducer, const struct table *ranks)
{
    struct arena *arena = reducer->arena;
    /* pandas holds integers among nulls as reals. */
    bool is_complete =
        !memcmp(table_ints(ranks, "known"), table_ints(ranks, "all"), ranks->row_count * sizeof(int64_t));
    const char *type = is_complete ? "int" : "real";
    reduce_result(reducer, &RANKS,
                  table_select(arena, ranks, arena_printf(arena, "rank, epRanks, inputShapesSummary=tokens:%s", type)));
    struct table *groups = table_aggregate(arena, table_select(arena, ranks, "epRanks, tokens:real"), "epRanks",
                                           "least=min(tokens), tokensDiff=max(tokens)");
    double *gaps = table_reals(groups, "tokensDiff");
    for (size_t row = 0; row < groups->row_count; row++)
        gaps[row] -= table_reals(groups, "least")[row];
    groups = table_top(arena, groups, "-tokensDiff, epRanks", LISTED_GROUPS);
    reduce_result(reducer, &TOP_GROUPS,
                  table_select(arena, groups, arena_printf(arena, "epRanks, tokensDiff:%s", type)));
}

static struct table *weigh_groups(struct arena *arena, const struct table *ranks)
{
    struct table *groups = table_aggregate(arena, table_sort(arena, ranks, "-tokens"), "Ranks",
                                           "Profiled=size(rank), MeanTokens=mean(tokens), MaxTokens=first(tokens), "
                                           "MaxRank=first(rank), MinTokens=last(tokens), MinRank=last(rank)");
    const int64_t *most = table_ints(groups, "MaxTokens");
    const double *mean = table_reals(groups, "MeanTokens");
    double *excess = table_add_reals(groups, "MaxOverMean(%)");
    for (size_t row = 0; row < groups->row_count; row++)
        excess[row] = mean[row] > 0 ? ((double)most[row] - mean[row]) / mean[row] * 100 : NULL_REAL;
    return table_sort(arena, groups, "-MaxOverMean(%), Ranks");
}

static bool reduce(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    const struct table *ranks = reduce_gather(reducer, "tokens");
    if (!ranks)
        return reduce_lacks(reducer, "no GroupedMatmul kernel ran%s, so there are no experts to compare",
                            reducer->job->step_id == EVERY_STEP ? "" : " in the chosen step");
    if (ranks->row_count < reducer->ranks.count)
        reduce_say(reducer, NULL, "%zu of %zu ranks ran no GroupedMatmul kernel.",
                   reducer->ranks.count - ranks->row_count, reducer->ranks.count);
    list_like_peer(reducer, ranks);
    const struct table *groups = weigh_groups(arena, ranks);
    reduce_result(reducer, &BALANCE, groups);
    reduce_say(reducer,
               table_select(arena, table_slice(arena, groups, 0, SHOWN),
                            "Group=Ranks, Most tokens=MaxTokens, On=MaxRank, Fewest=MinTokens, On=MinRank, "
                            "Most over mean(%)=MaxOverMean(%)"),
               "The most uneven of %zu expert group%s:", groups->row_count, groups->row_count == 1 ? "" : "s");
    return true;
}

const struct recipe ep_load_balance_recipe = {
    .name = "ep_load_balance",
    .question = "Do some ranks of an expert-parallel group get more tokens than the others?",
    .version = 1,
    .folder = "EPLoadBalance",
    .results = {&RANKS, &TOP_GROUPS, &BALANCE},
    .rounds = {{{&KERNELS, &RUNS, &GROUP_ROLES}, map, reduce}},
};
