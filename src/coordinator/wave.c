#include "coordinator/wave.h"

#include <pthread.h>
#include <stdlib.h>

struct collector {
    struct receiver receiver;
    pthread_mutex_t lock;
    struct arena *arena;
    struct wave_run *run;
    const struct shard *shards;
    size_t done;
    double work_done, work_total;
};

static int compare_largest_first(const void *first, const void *second)
{
    const struct location *a = ((const struct shard *)first)->location, *b = ((const struct shard *)second)->location;
    return a->size_bytes != b->size_bytes ? (a->size_bytes < b->size_bytes ? 1 : -1) : (a > b) - (a < b);
}

static struct answer *answers_of(const struct collector *collector, size_t shard)
{
    const struct wave_run *run = collector->run;
    return run->answers + (size_t)(collector->shards[shard].location - run->capture->ranks) * run->wave->task_count;
}

static bool accept_partial(struct receiver *receiver, size_t shard, size_t task, const char *bytes, size_t size,
                           struct error *error)
{
    struct collector *collector = (struct collector *)receiver;
    const struct task *asked = &collector->run->wave->tasks[task];
    const struct partial *partial = store_add(collector->run->store, bytes, size, error);
    if (!partial)
        return false;
    const struct partial_header *header = &partial->header;
    if (strcmp(header->mode, asked->recipe->name) != 0 || header->mode_version != asked->recipe->version ||
        header->round != (int64_t)asked->round || header->rank != collector->shards[shard].location->rank)
        return error_set_kind(error, ERROR_LACKING, "the partial is for another mode, version, round or rank");
    pthread_mutex_lock(&collector->lock);
    struct answer *answer = &answers_of(collector, shard)[task];
    if (!answer->partial && !answer->failure)
        answer->partial = partial;
    pthread_mutex_unlock(&collector->lock);
    return true;
}

static void finish_shard(struct receiver *receiver, size_t shard, const char *failure)
{
    struct collector *collector = (struct collector *)receiver;
    const struct wave_run *run = collector->run;
    pthread_mutex_lock(&collector->lock);
    struct answer *answers = answers_of(collector, shard);
    for (size_t task = 0; failure && task < run->wave->task_count; task++)
        if (!answers[task].partial)
            answers[task].failure = arena_strdup(collector->arena, failure);
    collector->work_done += (double)collector->shards[shard].location->size_bytes + 1;
    if (run->progress)
        run->progress->report(run->progress, ++collector->done, run->shard_count,
                              collector->work_done / collector->work_total);
    pthread_mutex_unlock(&collector->lock);
}

bool wave_map(struct arena *arena, struct wave_run *run, struct error *error)
{
    const struct capture *capture = run->capture;
    struct shard *shards = ARENA_ARRAY(arena, struct shard, capture->rank_count);
    struct collector collector = {
        {accept_partial, finish_shard}, PTHREAD_MUTEX_INITIALIZER, arena_child(arena), run, shards};
    run->answers = ARENA_ZEROS(arena, struct answer, capture->rank_count * run->wave->task_count);
    run->shard_count = 0;
    for (size_t i = 0; i < capture->rank_count; i++) {
        if (!run->tasks_of_rank[i])
            continue;
        shards[run->shard_count++] = (struct shard){&capture->ranks[i], run->tasks_of_rank[i]};
        collector.work_total += (double)capture->ranks[i].size_bytes + 1;
    }
    qsort(shards, run->shard_count, sizeof *shards, compare_largest_first);
    if (run->progress)
        run->progress->report(run->progress, 0, run->shard_count, 0);
    return run->executor->run(run->executor, run->wave, shards, run->shard_count, &collector.receiver, error) &&
           store_settle(run->store, error);
}
