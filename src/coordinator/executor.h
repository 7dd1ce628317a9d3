/* Something that runs shards: threads here, or workers elsewhere. All give the same partials. */
#pragma once

#include "worker/shard.h"

/* Where an executor hands in what it gets. Both are safe from several threads. */
struct receiver {
    /* Checks and keeps a partial; a second one for the same shard and task is ignored. A failure of kind ERROR_LACKING
     * means that these bytes were unsound, so that the shard may be tried again; any other ends the run. */
    bool (*accept)(struct receiver *receiver, size_t shard, const struct made_partial *partial, struct error *error);
    /* Once for each shard. Tasks that have no partial by then fail on that rank, for the reason `failure`. */
    void (*finish)(struct receiver *receiver, size_t shard, const char *failure);
};

struct executor {
    /* The shards come largest first. Returns when each has been finished, or fails the run. */
    bool (*run)(struct executor *executor, const struct wave *wave, const struct shard *shards, size_t count,
                struct receiver *receiver, struct error *error);
    /* May be NULL. No more waves will come, so what it holds on other nodes can go while the results are written. */
    void (*release)(struct executor *executor);
    bool is_paused; /* `run` failed only because another process is to go on from here */
};

/* Runs shards in this process, as many at once as the threads and the memory allow. */
struct executor *thread_executor_create(struct arena *arena, const struct resources *resources);
