#include "coordinator/wave.h"

#include <pthread.h>
#include <stdlib.h>

#include "coordinator/pieces.h"

struct shard_state {
    struct answer *answers; /* for each task: the rank's own, or for a piece, where they wait to be joined */
    bool was_mapped;
};

struct collector {
    struct receiver receiver;
    pthread_mutex_t lock;
    struct arena *arena;
    struct wave_run *run;
    struct shard *shards;
    struct shard_state *states;
    size_t done;
    double work_done, work_total;
};

/* A rank's pieces stay together, in order. */
static int compare_largest_first(const void *first, const void *second)
{
    const struct shard *pair[] = {first, second};
    const struct location *a = pair[0]->location, *b = pair[1]->location;
    if (a == b)
        return (pair[0]->piece > pair[1]->piece) - (pair[0]->piece < pair[1]->piece);
    return a->size_bytes != b->size_bytes ? (a->size_bytes < b->size_bytes ? 1 : -1) : (a > b) - (a < b);
}

static struct answer *answers_of(const struct wave_run *run, const struct location *location)
{
    return run->answers + (size_t)(location - run->capture->ranks) * run->wave->task_count;
}

static bool accept_partial(struct receiver *receiver, size_t shard, const struct made_partial *made,
                           struct error *error)
{
    struct collector *collector = (struct collector *)receiver;
    const struct task *asked = &collector->run->wave->tasks[made->task];
    const struct partial *partial = store_add(collector->run->store, made->bytes, made->size, error);
    if (!partial)
        return false;
    const struct partial_header *header = &partial->header;
    if (strcmp(header->mode, asked->recipe->name) != 0 || header->mode_version != asked->recipe->version ||
        header->round != (int64_t)asked->round || header->rank != collector->shards[shard].location->rank)
        return error_set_kind(error, ERROR_LACKING, "the partial is for another mode, version, round or rank");
    pthread_mutex_lock(&collector->lock);
    struct answer *answer = &collector->states[shard].answers[made->task];
    if (!answer->partial && !answer->failure) {
        answer->partial = partial;
        collector->states[shard].was_mapped |= !made->is_cached;
        for (size_t count = 0; !made->is_cached && count < PARTIAL_COUNTS; count++)
            collector->run->counts[count] += header->counts[count];
    }
    pthread_mutex_unlock(&collector->lock);
    return true;
}

static void finish_shard(struct receiver *receiver, size_t shard, const char *failure)
{
    struct collector *collector = (struct collector *)receiver;
    struct wave_run *run = collector->run;
    pthread_mutex_lock(&collector->lock);
    struct answer *answers = collector->states[shard].answers;
    for (size_t task = 0; failure && task < run->wave->task_count; task++)
        if (collector->shards[shard].tasks >> task & 1 && !answers[task].partial)
            answers[task].failure = arena_strdup(collector->arena, failure);
    run->mapped_count += collector->states[shard].was_mapped || failure;
    collector->work_done += (double)collector->shards[shard].location->size_bytes + 1;
    if (run->progress)
        run->progress->report(run->progress, ++collector->done, run->shard_count,
                              collector->work_done / collector->work_total);
    pthread_mutex_unlock(&collector->lock);
}

static void plan_shards(struct arena *arena, struct collector *collector)
{
    struct wave_run *run = collector->run;
    uint64_t splittable = 0, writing = wave_writing_tasks(run->wave);
    for (size_t task = 0; task < run->wave->task_count; task++)
        splittable |= (uint64_t)(task_round(&run->wave->tasks[task])->join != NULL) << task;
    for (size_t i = 0; i < run->capture->rank_count; i++) {
        const struct location *location = &run->capture->ranks[i];
        uint64_t tasks = run->tasks_of_rank[i];
        /* No piece may read a database while another shard writes to it. */
        uint64_t split = location->devices.count > 1 && !(tasks & writing) ? tasks & splittable : 0;
        if (tasks & ~split)
            ARENA_PUSH(arena, collector->shards, run->shard_count, (struct shard){location, tasks & ~split});
        for (size_t piece = 1; split && piece <= location->devices.count; piece++)
            ARENA_PUSH(arena, collector->shards, run->shard_count, (struct shard){location, split, piece});
    }
    if (run->shard_count)
        qsort(collector->shards, run->shard_count, sizeof *collector->shards, compare_largest_first);
    collector->states = ARENA_ZEROS(arena, struct shard_state, run->shard_count);
    for (size_t i = 0; i < run->shard_count; i++) {
        const struct shard *shard = &collector->shards[i];
        collector->states[i].answers =
            shard->piece ? ARENA_ZEROS(arena, struct answer, run->wave->task_count) : answers_of(run, shard->location);
        collector->work_total += (double)shard->location->size_bytes + 1;
    }
}

/* `first` is the shard of a rank's first piece. */
static bool join_rank(const struct collector *collector, size_t first, struct error *error)
{
    const struct wave_run *run = collector->run;
    const struct shard *shard = &collector->shards[first];
    size_t count = shard->location->devices.count;
    struct answer *pieces = ARENA_ARRAY(collector->arena, struct answer, count);
    for (size_t task = 0; task < run->wave->task_count; task++) {
        for (size_t piece = 0; piece < count; piece++)
            pieces[piece] = collector->states[first + piece].answers[task];
        if (shard->tasks >> task & 1 &&
            !pieces_join(run, task, shard->location, pieces, &answers_of(run, shard->location)[task], error))
            return false;
    }
    return true;
}

bool wave_map(struct arena *arena, struct wave_run *run, struct error *error)
{
    struct collector collector = {{accept_partial, finish_shard}, PTHREAD_MUTEX_INITIALIZER, arena_child(arena), run};
    run->answers = ARENA_ZEROS(arena, struct answer, run->capture->rank_count * run->wave->task_count);
    run->shard_count = 0;
    plan_shards(arena, &collector);
    if (run->progress)
        run->progress->report(run->progress, 0, run->shard_count, 0);
    bool ok =
        run->executor->run(run->executor, run->wave, collector.shards, run->shard_count, &collector.receiver, error) &&
        store_settle(run->store, error);
    for (size_t i = 0; ok && i < run->shard_count; i++)
        ok = collector.shards[i].piece != 1 || join_rank(&collector, i, error);
    return ok && store_settle(run->store, error);
}
