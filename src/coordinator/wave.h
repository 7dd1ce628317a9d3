/* Mapping one wave: plan its shards, have an executor run them, and collect the partials. */
#pragma once

#include "coordinator/executor.h"

/* Told of each finished shard, from any thread but from one at a time, and with `done` 0 at a wave's start. */
struct progress {
    void (*report)(struct progress *progress, size_t done, size_t total, double work_done);
};

/* What came of one task on one rank: a partial, or else why there is none. */
struct answer {
    const struct partial *partial;
    const char *failure;
};

struct wave_run {
    const struct wave *wave;
    const struct capture *capture;
    const uint64_t *tasks_of_rank; /* for each of the capture's ranks, the bits of the tasks that it is in */
    struct executor *executor;
    struct store *store;
    struct progress *progress; /* or NULL */

    struct answer *answers;           /* filled in: [rank's place in the capture * task_count + task] */
    size_t shard_count, mapped_count; /* in all; and those that did not come whole from the cache */
    int64_t counts[PARTIAL_COUNTS];   /* of the maps that ran */
};

bool wave_map(struct arena *arena, struct wave_run *run, struct error *error);
