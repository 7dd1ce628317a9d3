/* stream_gaps: how long a device's streams stand idle between tasks, by the type of the task that ends the wait. */
#include <msprof-cluster/recipe.h>

/* Adds `gapNs`: the time since the stream's earlier tasks had all ended, where that is at least `least_ns`. */
static void add_gaps(struct table *tasks, int64_t least_ns)
{
    const int64_t *devices = table_ints(tasks, "deviceId"), *streams = table_ints(tasks, "streamId");
    const int64_t *starts_ns = table_ints(tasks, "startNs"), *ends_ns = table_ints(tasks, "endNs");
    int64_t *gaps_ns = table_add_ints(tasks, "gapNs"), busy_until_ns = 0, gap_ns;
    for (size_t row = 0, count = table_row_count(tasks); row < count; row++) {
        bool is_first = !row || streams[row] != streams[row - 1] || devices[row] != devices[row - 1];
        if (!is_first && !__builtin_sub_overflow(starts_ns[row], busy_until_ns, &gap_ns) && gap_ns >= least_ns)
            gaps_ns[row] = gap_ns;
        if (is_first || ends_ns[row] > busy_until_ns)
            busy_until_ns = ends_ns[row];
    }
}

static bool map(struct mapper *mapper)
{
    struct arena *arena = map_arena(mapper);
    struct table *tasks = table_drop_nulls(arena, map_read(mapper, map_need(mapper, "tasks")), "startNs, endNs");
    tasks = table_sort(arena, tasks, "deviceId, streamId, startNs");
    add_gaps(tasks, settings_int(map_flags(mapper), "least_gap_ns"));
    const struct table *gaps = table_drop_nulls(arena, tasks, "gapNs");

    /* Packed runs of the gaps give exact quartiles over all ranks, without the rows. */
    struct table *types = table_sort(arena, table_describe_with_runs(arena, gaps, "TaskType", "gapNs"), "TaskType");
    int64_t *ranks = table_add_ints(types, "Rank");
    for (size_t row = 0; row < table_row_count(types); row++)
        ranks[row] = map_rank(mapper);
    map_emit(mapper, "per_rank", table_select(arena, types, "Rank, TaskType, " DESCRIBED));
    map_emit_keyed(mapper, "runs", table_select(arena, types, "TaskType, run"), "TaskType");
    return true;
}

static struct table *describe(struct arena *arena, const struct table *runs, const void *unused)
{
    (void)unused;
    return table_select(arena, table_describe_runs(arena, runs, "TaskType"), "TaskType, " DESCRIBED);
}

static bool reduce(struct reducer *reducer)
{
    struct arena *arena = reduce_arena(reducer);
    const struct table *types = table_sort(arena, reduce_partitions(reducer, "runs", describe, NULL), "-SumNs");
    if (!table_row_count(types))
        return reduce_lacks(reducer, "no stream has a gap as long as --least_gap_ns");
    reduce_result(reducer, reduce_spec(reducer, "StreamGaps"), types);
    reduce_pass(reducer, reduce_spec(reducer, "StreamGapsByRank"), "per_rank");
    reduce_say(reducer, table_select(arena, table_slice(arena, types, 0, 5), "TaskType, Count, MedianNs, SumNs"),
               "Streams wait the longest before:");
    return true;
}

MSPROF_CLUSTER_RECIPE(recipe)
{
    recipe_question(recipe, "How long do streams stand idle, and before which types of task?");
    recipe_flag(recipe, "least_gap_ns", "int", "1000", "Leave out shorter gaps");
    recipe_result(recipe, "StreamGaps", "The gaps before each type of task, over all ranks.");
    recipe_chart(recipe, "bar", "TaskType", "SumNs", NULL);
    recipe_result(recipe, "StreamGapsByRank", "The same on each rank.");
    recipe_chart(recipe, "line", "Rank", "SumNs", "TaskType");
    recipe_round(recipe, map, reduce);
    recipe_need(recipe, "tasks", "TASK", "deviceId?, streamId, startNs, endNs, TaskType=taskType:text", STEP_STARTS_IN,
                false);
}
