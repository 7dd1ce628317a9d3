/* A sample of a recipe for ABI 1. It must never change, and includes no header of ours: it declares what it uses as
 * ABI 1 does, so it compiles to the calls that an object built back then makes. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct arena;
struct mapper;
struct need;
struct recipe;
struct reducer;
struct result_spec;
struct settings;
struct table;

void recipe_question(struct recipe *, const char *);
void recipe_flag(struct recipe *, const char *, const char *, const char *, const char *);
void recipe_result(struct recipe *, const char *, const char *);
void recipe_chart(struct recipe *, const char *, const char *, const char *, const char *);
void recipe_round(struct recipe *, bool (*)(struct mapper *), bool (*)(struct reducer *));
void recipe_need(struct recipe *, const char *, const char *, const char *, int, bool);
struct arena *map_arena(struct mapper *);
int64_t map_rank(const struct mapper *);
const struct settings *map_flags(const struct mapper *);
const struct need *map_need(const struct mapper *, const char *);
struct table *map_read(struct mapper *, const struct need *);
void map_emit(struct mapper *, const char *, const struct table *);
struct table *reduce_gather(struct reducer *, const char *);
const struct result_spec *reduce_spec(const struct reducer *, const char *);
void reduce_result(struct reducer *, const struct result_spec *, const struct table *);
int64_t settings_int(const struct settings *, const char *);
void *arena_zalloc(struct arena *, size_t, size_t);
int64_t *table_ints(const struct table *, const char *);
struct table *table_filter(struct arena *, const struct table *, const bool *);
struct table *table_aggregate(struct arena *, const struct table *, const char *, const char *);
size_t table_row_count(const struct table *);
int64_t *table_add_ints(struct table *, const char *);

const int msprof_cluster_abi = 1;
void msprof_cluster_recipe(struct recipe *recipe);

static bool map(struct mapper *mapper)
{
    struct arena *arena = map_arena(mapper);
    const struct table *tasks = map_read(mapper, map_need(mapper, "tasks"));
    bool *keep = arena_zalloc(arena, table_row_count(tasks), sizeof *keep);
    for (size_t row = 0; row < table_row_count(tasks); row++)
        keep[row] = table_ints(tasks, "durationNs")[row] >= settings_int(map_flags(mapper), "shortest_ns");
    struct table *sums = table_aggregate(arena, table_filter(arena, tasks, keep), "Type", "SumNs=sum(durationNs)");
    int64_t *ranks = table_add_ints(sums, "Rank");
    for (size_t row = 0; row < table_row_count(sums); row++)
        ranks[row] = map_rank(mapper);
    map_emit(mapper, "sums", sums);
    return true;
}

static bool reduce(struct reducer *reducer)
{
    reduce_result(reducer, reduce_spec(reducer, "SampleSums"), reduce_gather(reducer, "sums"));
    return true;
}

void msprof_cluster_recipe(struct recipe *recipe)
{
    enum { STEP_STARTS_IN = 1 };
    recipe_question(recipe, "How long did each type of task take?");
    recipe_flag(recipe, "shortest_ns", "int", "50", "Leave out shorter tasks");
    recipe_result(recipe, "SampleSums", "Each type on each rank.");
    recipe_chart(recipe, "bar", "Type", "SumNs", NULL);
    recipe_round(recipe, map, reduce);
    recipe_need(recipe, "tasks", "TASK", "Type=taskType:text, durationNs", STEP_STARTS_IN, false);
}
