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
};

struct shard {
    const struct location *location;
    uint64_t tasks; /* a bit for each of the wave's tasks that this rank is in */
};

/* What the machine that runs a shard gives it. */
struct workplace {
    struct arena *arena; /* reset when the shard is done */
    size_t threads;
    const char *scratch_folder;
};

/* Takes one task's partial, which is gone after the call. False stops the shard. */
typedef bool partial_sink(void *context, size_t task, const char *bytes, size_t size, struct error *error);

/* A rank that cannot be read gives partials that say so. This fails only if the sink does, or on a signal. */
bool shard_run(const struct wave *wave, const struct shard *shard, const struct workplace *workplace,
               partial_sink *sink, void *context, struct error *error);
