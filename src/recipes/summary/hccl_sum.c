/* hccl_sum: the durations of communication operators, by type, by rank, and for the costliest single ones. */
#include "base/aggregate.h"
#include "base/describe.h"
#include "base/join.h"
#include "base/select.h"
#include "base/sort.h"
#include "base/tails.h"
#include "recipes/group_id.h"
#include "recipes/recipe.h"
#include "recipes/standout.h"

#define NAME "stem, tail" /* OpName: see base/tails.h */

static const struct flag FLAGS[] = {
    {"top_num", FLAG_INT, "N", "15", "How many of the costliest operators to list", .least = 1},
    {0},
};

static const struct need OPERATORS = {"COMMUNICATION_OP",
                                      "OpName=opName:text, OpType=opType:text, GroupName=groupName:text, durationNs",
                                      STEP_STARTS_IN, .by_device = true};

static const struct result_spec ALL_RANKS = {
    "HcclAllRankStats", "all_stats.csv", "Each type of collective, over all ranks.", {CHART_BAR, "OpType", "SumNs"}};
static const struct result_spec PER_RANK = {
    "HcclPerRankStats",
    "rank_stats.csv",
    "Each type on each rank. A rank that spends less time than the others is often the one that they wait for.",
    {CHART_LINE, "Rank", "SumNs", "OpType"}};
static const struct result_spec TOP_NAMES = {
    "HcclTopOpStats", "top_op_stats.csv",
    "The operator names with the longest mean. Groups whose ids collide share names, and are merged here."};
static const struct result_spec TOP_COLLECTIVES = {
    "HcclTopCollectives",
    "top_collectives.csv",
    "The collectives with the longest mean, told apart by their groups' full names. MinRank arrived last.",
    {CHART_BAR, "OpName", "MeanNs", "GroupName"}};
static const struct result_spec GROUPS = {"HcclGroupNameMap", "group_name_map.csv",
                                          "Each group, the id by which operator names refer to it, and its ranks."};

static bool emit_rank(struct mapper *mapper, struct table *operators)
{
    struct arena *arena = mapper->arena;
    table_add_constant(operators, "Rank", INT(mapper->rank));

    const struct table *typed = table_drop_nulls(arena, operators, "OpType");
    struct table *types = table_sort(arena, table_describe_with_runs(arena, typed, "OpType", "durationNs"), "OpType");
    table_add_constant(types, "Rank", INT(mapper->rank));
    map_emit(mapper, "per_rank", table_select(arena, types, "OpType, " DESCRIBED ", Rank"));
    map_emit(mapper, "total", table_aggregate(arena, types, "Rank", "SumNs=sum(SumNs)"));
    map_emit_keyed(mapper, "types", table_select(arena, types, "OpType, run"), "OpType");

    struct table *named = table_drop_nulls(arena, operators, "OpName, durationNs");
    tails_split(named, "OpName");
    map_emit_keyed(mapper, "operators", table_select(arena, named, NAME ", GroupName, durationNs, Rank"), NAME);
    const struct table *members = table_distinct(arena, table_select(arena, operators, "GroupName, Rank"), "GroupName");
    map_emit(mapper, "members", table_drop_nulls(arena, members, "GroupName"));
    return true;
}

static bool map(struct mapper *mapper)
{
    struct table *operators = map_read(mapper, &OPERATORS);
    if (!operators || !mapper->devices.is_piece)
        return operators && emit_rank(mapper, operators);
    map_emit(mapper, "operators", operators);
    return true;
}

static bool join(struct mapper *mapper)
{
    return emit_rank(mapper, table_select(mapper->arena, table_list_find(mapper->inputs, "operators"), NULL));
}

static struct table *describe_types(struct arena *arena, const struct table *types, const void *unused)
{
    (void)unused;
    return table_select(arena, table_describe_runs(arena, types, "OpType"), "OpType, " DESCRIBED);
}

/* The names of the `count` groups with the longest mean. `rest` are the keys that follow the name. */
static struct table *longest(struct arena *arena, const struct groups *groups, const struct table *operators,
                             const char *rest, size_t count)
{
    struct table *means =
        groups_aggregate(arena, groups, operators, arena_printf(arena, NAME "%s", rest), "MeanNs=mean(durationNs)");
    /* Whole names break ties, and are made only for those who come near. */
    means = table_join(arena, means, table_top(arena, means, "-MeanNs", count), "MeanNs", JOIN_SEMI);
    tails_join(means, "OpName");
    return table_select(arena, table_top(arena, means, arena_printf(arena, "-MeanNs, OpName%s", rest), count),
                        NAME ", OpName");
}

static bool any_name_collides(const struct groups *names, const struct text **group_names)
{
    for (size_t row = 0; row < names->row_count; row++)
        if (!text_equal(group_names[row], group_names[names->first_row[names->of_row[row]]]))
            return true;
    return false;
}

/* Keeps the operators that could be among the cluster's longest, by name or by name and group. Which others it keeps
 * depends on the partition, but those never reach a result. */
static struct table *keep_candidates(struct arena *arena, const struct table *operators, const void *top_num)
{
    size_t count = *(const size_t *)top_num;
    struct groups groups = groups_find(arena, operators, NAME);
    const struct table *names = longest(arena, &groups, operators, "", count);
    if (any_name_collides(&groups, table_texts(operators, "GroupName"))) {
        groups = groups_find(arena, operators, NAME ", GroupName");
        const struct table *both[] = {names, longest(arena, &groups, operators, ", GroupName", count)};
        names = table_distinct(arena, table_concat(arena, both, COUNT_OF(both)), NAME);
    }
    return table_join(arena, operators, names, NAME, JOIN_INNER);
}

static struct table *describe_longest(struct arena *arena, const struct table *operators, const char *keys,
                                      size_t count)
{
    struct table *stats = table_describe(arena, operators, keys, "durationNs");
    const struct table *rows =
        table_aggregate(arena, operators, keys, "min=argmin(durationNs), max=argmax(durationNs)");
    const int64_t *ranks = table_ints(operators, "Rank"), *min = table_ints(rows, "min"),
                  *max = table_ints(rows, "max");
    int64_t *min_rank = table_add_ints(stats, "MinRank"), *max_rank = table_add_ints(stats, "MaxRank");
    for (size_t row = 0; row < stats->row_count; row++) {
        min_rank[row] = ranks[min[row]];
        max_rank[row] = ranks[max[row]];
    }
    stats = table_top(arena, stats, arena_printf(arena, "-MeanNs, %s", keys), count);
    return table_select(arena, stats, arena_printf(arena, "%s, " DESCRIBED ", MinRank, MaxRank", keys));
}

static struct table *list_groups(struct arena *arena, const struct table *members)
{
    struct groups groups = groups_find(arena, members, "GroupName");
    struct table *table = groups_keys(arena, &groups, members, "GroupName");
    const struct text **names = table_texts(table, "GroupName"), **ids = table_add_texts(table, "GroupId");
    for (size_t row = 0; row < table->row_count; row++)
        ids[row] = group_id(arena, names[row]);
    table_add_column(table, "Ranks", COLUMN_TEXT,
                     (union cell *)groups_join_cells(arena, &groups, table_column(members, "Rank"), ";"));
    return table_sort(arena, table, "GroupId, GroupName");
}

static bool reduce(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    size_t top_num = (size_t)settings_int(reducer->flags, "top_num");
    const struct table *types = reduce_partitions(reducer, "types", describe_types, NULL);
    const struct table *candidates = reduce_partitions(reducer, "operators", keep_candidates, &top_num);
    const struct table *collectives = describe_longest(arena, candidates, "OpName, GroupName", top_num);
    reduce_result(reducer, &ALL_RANKS, types);
    reduce_pass(reducer, &PER_RANK, "per_rank");
    reduce_result(reducer, &TOP_NAMES, describe_longest(arena, candidates, "OpName", top_num));
    reduce_result(reducer, &TOP_COLLECTIVES, collectives);
    reduce_result(reducer, &GROUPS, list_groups(arena, reduce_gather(reducer, "members")));
    if (!types->row_count && !collectives->row_count)
        return reduce_lacks(reducer, "no communication operator lies in the chosen step");

    say_costliest(reducer, types, "Type=OpType, Count, MeanNs, MaxNs, TotalNs=SumNs", "SumNs", "The costliest types");
    reduce_say(reducer,
               table_select(arena, table_slice(arena, collectives, 0, 5),
                            "Operator=OpName, Ranks=Count, MeanNs, MinNs, On=MinRank, MaxNs, On=MaxRank"),
               "The longest collectives:");
    if (say_standouts(reducer, reduce_gather(reducer, "total"), "Rank", "SumNs", "time in collectives"))
        reduce_say(reducer, NULL, "A collective's time includes waiting, so a rank with little is often the slow one.");
    return true;
}

const struct recipe hccl_sum_recipe = {
    .name = "hccl_sum",
    .question = "Which collectives cost the most, and on which ranks?",
    .version = 2,
    .folder = "HcclSum",
    .flags = FLAGS,
    .results = {&ALL_RANKS, &PER_RANK, &TOP_NAMES, &TOP_COLLECTIVES, &GROUPS},
    .rounds = {{{&OPERATORS}, map, reduce, .join = join}},
};
