/* Running one shard: the maps of several modes on one rank, which share its decoded columns. */
#pragma once

#include "recipes/recipe.h"

enum { MOST_TASKS = 64 };

/* One round of one mode. */
struct task {
    const struct recipe *recipe;
    size_t round;
    const struct settings *flags;
    struct table_list inputs;
};

/* The rounds that are ready at the same time. */
struct wave {
    const struct job *job;
    struct task tasks[MOST_TASKS];
    size_t task_count;
    bool skips_cache; /* whatever the worker's own flags say */
};

struct shard {
    const struct location *location;
    uint64_t tasks; /* a bit for each of the wave's tasks that this rank is in */
    size_t piece;   /* 0 for the whole rank; or which of its devices, from 1 */
};

/* What this process may use. */
struct resources {
    size_t threads;
    uint64_t memory_bytes;
    const char *scratch_folder;
    const char *cache_folder; /* NULL for no cache */
    uint64_t cache_bytes;
};

/* What the machine that runs a shard gives it. */
struct workplace {
    struct arena *arena; /* reset when the shard is done */
    size_t threads;
    const char *scratch_folder;
    struct cache *cache;     /* or NULL */
    struct arena *map_arena; /* reset after each map, so that modes share a rank's columns but not their workings */
};

struct made_partial {
    size_t task;
    const char *bytes;
    size_t size;
    bool is_cached;
};

static inline const struct round *task_round(const struct task *task)
{
    return &task->recipe->rounds[task->round];
}

/* Whether the map of any of its rounds writes files. */
bool recipe_writes_files(const struct recipe *recipe);

/* The most shards to run at once while storage keeps them waiting, if their ranks' files have this size. */
size_t shards_while_waiting(const struct resources *resources, uint64_t size_bytes);

/* The bits of the tasks whose maps write files. */
uint64_t wave_writing_tasks(const struct wave *wave);

/* Takes one task's partial, which is gone after the call. False stops the shard. */
typedef bool partial_sink(void *context, const struct made_partial *partial, struct error *error);

/* A rank that cannot be read gives partials that say so. This fails only if the sink does, or on a signal. */
bool shard_run(const struct wave *wave, const struct shard *shard, const struct workplace *workplace,
               partial_sink *sink, void *context, struct error *error);
