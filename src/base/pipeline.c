#include "base/pipeline.h"

#include <pthread.h>

#include "base/arena.h"
#include "base/interrupt.h"
#include "base/parallel.h"

struct planned {
    struct stage stage;
    enum { WAITING, RUNNING, DONE } progress;
};

struct flow_state {
    struct pipeline *pipeline;
    struct arena *arena;
    struct flow *next; /* that is open */
    struct planned *stages;
    size_t stage_count, first_undone, running_count;
    struct error error;
};

struct queue {
    struct batches batches;
    struct queue *next;
    size_t begun_count, taken_count, making_count;
    bool is_made[DEEPEST_QUEUE];
    pthread_cond_t has_batch;
};

/* The lock guards all of this file's state. Each static function is called with it, and frees it while work is done. */
struct pipeline {
    pthread_mutex_t lock;
    pthread_cond_t has_work;
    struct flow *const *flows;
    size_t count, begun_count, ended_count;
    uint64_t budget_bytes, held_bytes;
    struct flow *open; /* those whose stages may run, oldest first */
    struct queue *queues;
};

void flow_add(struct flow *flow, struct stage stage)
{
    struct flow_state *state = flow->state;
    ARENA_PUSH(state->arena, state->stages, state->stage_count, (struct planned){stage, WAITING});
}

static void fail(struct flow *flow, const struct error *error)
{
    if (!flow->has_failed)
        flow->state->error = *error;
    flow->has_failed = true;
}

static struct flow **link_to(struct pipeline *pipeline, const struct flow *flow)
{
    struct flow **link = &pipeline->open;
    while (*link != flow)
        link = &(*link)->state->next;
    return link;
}

static void end_if_over(struct pipeline *pipeline, struct flow *flow)
{
    struct flow_state *state = flow->state;
    pthread_cond_broadcast(&pipeline->has_work);
    if (state->running_count || (!flow->has_failed && state->first_undone < state->stage_count))
        return;
    *link_to(pipeline, flow) = state->next;
    pthread_mutex_unlock(&pipeline->lock);
    flow->end(flow, flow->has_failed ? &state->error : NULL);
    arena_destroy(state->arena);
    pthread_mutex_lock(&pipeline->lock);
    pipeline->held_bytes -= flow->memory_bytes;
    pipeline->ended_count++;
    pthread_cond_broadcast(&pipeline->has_work);
}

static bool begin_flow(struct pipeline *pipeline)
{
    struct flow *flow = pipeline->begun_count < pipeline->count ? pipeline->flows[pipeline->begun_count] : NULL;
    bool is_alone = pipeline->begun_count == pipeline->ended_count;
    if (!flow || (!is_alone && pipeline->held_bytes + flow->memory_bytes > pipeline->budget_bytes))
        return false;
    pipeline->begun_count++;
    pipeline->held_bytes += flow->memory_bytes;
    pthread_mutex_unlock(&pipeline->lock);
    struct arena *arena = arena_create();
    flow->state = ARENA_NEW(arena, struct flow_state);
    flow->state->pipeline = pipeline;
    flow->state->arena = arena;
    flow->has_failed = !interrupt_check(&flow->state->error) || !flow->begin(flow, &flow->state->error);
    pthread_mutex_lock(&pipeline->lock);
    *link_to(pipeline, NULL) = flow;
    end_if_over(pipeline, flow);
    return true;
}

static struct planned *ready_stage(const struct flow *flow)
{
    const struct flow_state *state = flow->state;
    uint64_t pending = 0;
    for (size_t i = state->first_undone; !flow->has_failed && i < state->stage_count; i++) {
        struct planned *planned = &state->stages[i];
        if (planned->progress == WAITING && !(planned->stage.needs & pending))
            return planned;
        pending |= planned->progress == DONE ? 0 : planned->stage.gives;
    }
    return NULL;
}

static bool run_stage(struct pipeline *pipeline)
{
    struct flow *flow = pipeline->open;
    struct planned *planned = NULL;
    while (flow && !(planned = ready_stage(flow)))
        flow = flow->state->next;
    if (!flow)
        return false;
    struct flow_state *state = flow->state;
    planned->progress = RUNNING;
    state->running_count++;
    pthread_mutex_unlock(&pipeline->lock);
    struct error error = {0};
    bool ok = planned->stage.run(planned->stage.context, planned->stage.index, &error) && interrupt_check(&error);
    pthread_mutex_lock(&pipeline->lock);
    if (!ok)
        fail(flow, &error);
    planned->progress = DONE;
    state->running_count--;
    while (state->first_undone < state->stage_count && state->stages[state->first_undone].progress == DONE)
        state->first_undone++;
    end_if_over(pipeline, flow);
    return true;
}

static bool make_batch(struct pipeline *pipeline, struct queue *queue)
{
    const struct batches *batches = &queue->batches;
    if (queue->begun_count >= MIN_OF(batches->count, queue->taken_count + batches->depth))
        return false;
    size_t index = queue->begun_count++, slot = index % batches->depth;
    queue->making_count++;
    pthread_mutex_unlock(&pipeline->lock);
    batches->make(batches->context, index, slot);
    pthread_mutex_lock(&pipeline->lock);
    queue->making_count--;
    queue->is_made[slot] = true;
    pthread_cond_signal(&queue->has_batch);
    return true;
}

static bool help_queue(struct pipeline *pipeline)
{
    for (struct queue *queue = pipeline->queues; queue; queue = queue->next)
        if (make_batch(pipeline, queue))
            return true;
    return false;
}

static bool take_batch(struct pipeline *pipeline, struct queue *queue)
{
    size_t slot = queue->taken_count % queue->batches.depth;
    while (!queue->is_made[slot])
        if (!make_batch(pipeline, queue))
            pthread_cond_wait(&queue->has_batch, &pipeline->lock);
    pthread_mutex_unlock(&pipeline->lock);
    bool ok = queue->batches.take(queue->batches.context, slot);
    pthread_mutex_lock(&pipeline->lock);
    queue->is_made[slot] = false;
    queue->taken_count++;
    pthread_cond_signal(&pipeline->has_work);
    return ok;
}

void flow_batches(struct flow *flow, struct batches batches)
{
    if (!batches.depth || batches.depth > DEEPEST_QUEUE)
        fatal("a queue cannot have %zu slots", batches.depth);
    struct pipeline *pipeline = flow->state->pipeline;
    pthread_mutex_lock(&pipeline->lock);
    struct queue queue = {batches, pipeline->queues, .has_batch = PTHREAD_COND_INITIALIZER};
    pipeline->queues = &queue;
    if (batches.count > 1)
        pthread_cond_broadcast(&pipeline->has_work);
    for (bool ok = true; ok && queue.taken_count < batches.count && !flow->has_failed;)
        ok = take_batch(pipeline, &queue);
    struct queue **link = &pipeline->queues;
    while (*link != &queue)
        link = &(*link)->next;
    *link = queue.next;
    while (queue.making_count)
        pthread_cond_wait(&queue.has_batch, &pipeline->lock);
    pthread_mutex_unlock(&pipeline->lock);
    pthread_cond_destroy(&queue.has_batch);
}

/* What has begun goes before what has not, so no more flows are open than there are threads. */
static void work(void *context, size_t index, size_t thread)
{
    (void)index, (void)thread;
    struct pipeline *pipeline = context;
    pthread_mutex_lock(&pipeline->lock);
    while (pipeline->ended_count < pipeline->count)
        if (!run_stage(pipeline) && !help_queue(pipeline) && !begin_flow(pipeline))
            pthread_cond_wait(&pipeline->has_work, &pipeline->lock);
    pthread_mutex_unlock(&pipeline->lock);
}

void pipeline_run(struct flow *const *flows, size_t count, size_t threads, uint64_t memory_bytes)
{
    struct pipeline pipeline = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, flows, count,
                                .budget_bytes = memory_bytes};
    threads = MAX_OF(threads, (size_t)1);
    parallel_for(threads, threads, work, &pipeline);
    pthread_cond_destroy(&pipeline.has_work);
    pthread_mutex_destroy(&pipeline.lock);
}
