#include "recipes/communication/placement.h"

#include <jansson.h>
#include <stdlib.h>
#include <strings.h>

#include "base/group.h"
#include "base/join.h"
#include "base/select.h"

/* Disjoint sets of places in a rank_set, each known by its least. */
static size_t *sets_create(struct arena *arena, size_t count)
{
    size_t *parents = ARENA_ARRAY(arena, size_t, count);
    for (size_t i = 0; i < count; i++)
        parents[i] = i;
    return parents;
}

static size_t set_of(size_t *parents, size_t place)
{
    while (parents[place] != place)
        place = parents[place] = parents[parents[place]];
    return place;
}

static void join_members(size_t *parents, const struct table *group)
{
    const int64_t *places = table_ints(group, "place");
    for (size_t row = 1; row < group->row_count; row++) {
        size_t a = set_of(parents, (size_t)places[0]), b = set_of(parents, (size_t)places[row]);
        parents[MAX_OF(a, b)] = MIN_OF(a, b);
    }
}

static bool is_of_type(const struct table *group, const char *type)
{
    return text_is(table_texts(group, "type")[0], type);
}

/* Whether two members are in one pipeline. `marks` says which group last met each pipeline. */
static bool spans_pipeline(size_t *pipelines, const struct table **marks, const struct table *group)
{
    const int64_t *places = table_ints(group, "place");
    for (size_t row = 0; row < group->row_count; row++) {
        size_t pipeline = set_of(pipelines, (size_t)places[row]);
        if (marks[pipeline] == group)
            return true;
        marks[pipeline] = group;
    }
    return false;
}

struct table *stages_find(struct arena *arena, const struct table *mapping, const struct table *members)
{
    struct table *stages = table_new(arena, "stages", "rank_id, stage");
    if (!mapping || !members)
        return stages;
    struct table *rows = table_join(arena, members, mapping, "type, group_name", JOIN_INNER);
    const int64_t *ids = table_ints(rows, "rank_id");
    struct rank_set ranks = rank_set_of(arena, ids, rows->row_count);
    int64_t *places = table_add_ints(rows, "place");
    for (size_t row = 0; row < rows->row_count; row++)
        places[row] = (int64_t)rank_set_index(ranks, ids[row]);
    size_t count, *pipelines = sets_create(arena, ranks.count), *joined = sets_create(arena, ranks.count);
    struct table **groups = table_split(arena, rows, "type, group_name", &count);

    bool has_pipeline = false, *is_placed = ARENA_ZEROS(arena, bool, ranks.count);
    for (size_t i = 0; i < count; i++) {
        if (is_of_type(groups[i], "p2p") && !strncasecmp(text_chars(table_texts(groups[i], "pg_name")[0]), "pp", 2)) {
            join_members(pipelines, groups[i]);
            has_pipeline = true;
        }
    }
    const struct table **marks = ARENA_ZEROS(arena, const struct table *, ranks.count);
    for (size_t i = 0; has_pipeline && i < count; i++) {
        if (!is_of_type(groups[i], "collective") || spans_pipeline(pipelines, marks, groups[i]))
            continue;
        join_members(joined, groups[i]);
        for (size_t row = 0; row < groups[i]->row_count; row++)
            is_placed[table_ints(groups[i], "place")[row]] = true;
    }
    for (size_t place = 0; place < ranks.count; place++)
        if (is_placed[place])
            TABLE_APPEND(stages, INT(ranks.items[place]), INT(set_of(joined, place)));
    return stages;
}

/* 1 if it is absent or 0, and 0 if it is no size. */
static int64_t size_of(const json_t *arguments, const char *name)
{
    const json_t *value = json_object_get(arguments, name);
    int64_t size = !value ? 1 : json_is_integer(value) ? json_integer_value(value) : -1;
    return size < 0 || size > MOST_RANKS_LISTED ? 0 : MAX_OF(size, 1);
}

struct parallelism parallelism_parse(struct arena *arena, const struct text *arguments, struct rank_set ranks)
{
    json_t *object = json_loads(text_chars(arguments), 0, NULL);
    json_object_del(object, "rank");
    char *json = json_object_size(object) ? json_dumps(object, JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15)) : NULL;
    struct parallelism sizes = {size_of(object, "tensor_model_parallel_size"), size_of(object, "context_parallel_size"),
                                size_of(object, "data_parallel_size"), size_of(object, "pipeline_model_parallel_size"),
                                .json = json ? arena_strdup(arena, json) : NULL};
    int64_t world = size_of(object, "world_size"), experts = size_of(object, "expert_model_parallel_size");
    free(json);
    json_decref(object);
    bool fits = sizes.json && world && (__int128)sizes.tp * sizes.cp * sizes.dp * sizes.pp == world && ranks.count &&
                ranks.items[0] >= 0 && ranks.items[ranks.count - 1] < world;
    sizes.peer_agrees = fits && sizes.cp == 1 && experts && sizes.dp % experts == 0;
    return fits ? sizes : (struct parallelism){.json = sizes.json};
}

void parallelism_add_indexes(const struct parallelism *sizes, struct table *table)
{
    int64_t *dp = table_add_ints(table, "dp_index"), *pp = table_add_ints(table, "pp_index"),
            *tp = table_add_ints(table, "tp_index"), *cp = table_add_ints(table, "cp_index");
    const int64_t *ranks = table_ints(table, "rank_id");
    for (size_t row = 0; sizes->tp && row < table->row_count; row++) {
        tp[row] = ranks[row] % sizes->tp;
        cp[row] = ranks[row] / sizes->tp % sizes->cp;
        dp[row] = ranks[row] / (sizes->tp * sizes->cp) % sizes->dp;
        pp[row] = ranks[row] / (sizes->tp * sizes->cp * sizes->dp);
    }
}
