/* The executor that needs no flags: threads in this process, and no socket. */
#include <stdatomic.h>

#include "base/interrupt.h"
#include "base/overlap.h"
#include "base/paging.h"
#include "coordinator/executor.h"
#include "worker/cache.h"

struct thread_executor {
    struct executor executor;
    struct resources resources;
};

struct batch {
    const struct wave *wave;
    const struct shard *shards;
    struct receiver *receiver;
    struct workplace *workplaces; /* for each thread */
    atomic_bool failed;
    struct error *error; /* the first failure's */
    size_t threads;
    double total_bytes;
};

struct delivery {
    struct receiver *receiver;
    size_t shard;
};

static bool deliver(void *context, const struct made_partial *partial, struct error *error)
{
    const struct delivery *delivery = context;
    return delivery->receiver->accept(delivery->receiver, delivery->shard, partial, error);
}

static void run_shard(void *context, size_t index, size_t thread)
{
    struct batch *batch = context;
    struct error error;
    if (batch->failed)
        return;
    /* A rank that is most of the work may use most of the threads. */
    struct workplace workplace = batch->workplaces[thread];
    double share = (double)batch->shards[index].location->size_bytes / batch->total_bytes;
    workplace.threads = MAX_OF(workplace.threads, (size_t)lround(share * (double)batch->threads));
    if (interrupt_check(&error) && shard_run(batch->wave, &batch->shards[index], &workplace, deliver,
                                             &(struct delivery){batch->receiver, index}, &error))
        batch->receiver->finish(batch->receiver, index, NULL);
    else if (!atomic_exchange(&batch->failed, true))
        *batch->error = error;
}

static bool run(struct executor *executor, const struct wave *wave, const struct shard *shards, size_t count,
                struct receiver *receiver, struct error *error)
{
    const struct resources *resources = &((struct thread_executor *)executor)->resources;
    if (!count)
        return true;
    /* Shards get half the memory, and one's columns take up to about half the size of its database. */
    size_t fitting = resources->memory_bytes / (shards[0].location->size_bytes + 1);
    size_t most = shards_while_waiting(resources, shards[0].location->size_bytes);
    most = MAX_OF(MIN_OF(MIN_OF(most, count), fitting), (size_t)1);
    size_t at_once = MIN_OF(resources->threads, most);
    struct arena *owner = arena_create();
    struct arena *arena = overflowing_arena(owner, resources->scratch_folder, resources->memory_bytes);
    struct batch batch = {wave,  shards, receiver,           ARENA_ARRAY(arena, struct workplace, most),
                          false, error,  resources->threads, 1};
    for (size_t i = 0; i < count; i++)
        batch.total_bytes += (double)shards[i].location->size_bytes;
    struct cache *cache = cache_open(arena, resources, wave);
    for (size_t i = 0; i < most; i++)
        batch.workplaces[i] = (struct workplace){arena_child(arena), resources->threads / at_once,
                                                 resources->scratch_folder, cache, arena_child(arena)};
    overlap_for(at_once, most, count, run_shard, &batch);
    arena_destroy(owner);
    return !batch.failed;
}

struct executor *thread_executor_create(struct arena *arena, const struct resources *resources)
{
    struct thread_executor *self = ARENA_NEW(arena, struct thread_executor);
    *self = (struct thread_executor){{run}, *resources};
    return &self->executor;
}
