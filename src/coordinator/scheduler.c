#include "coordinator/scheduler.h"

/* A shard is slow once it has run this many times the mean, and for a second. */
enum { SLOW_FACTOR = 3, LEAST_SLOW_NS = 1000000000, MOST_COPIES = 2, FATAL_LOSSES = 2 };

struct holder {
    size_t worker, lease;
};

struct shard_state {
    bool is_settled;
    size_t losses; /* of workers that held it. After one it is a suspect, and runs alone */
    struct holder copies[MOST_COPIES];
    size_t copy_count;
};

struct lease {
    bool is_held;
    size_t shard;
    int64_t since_ns;
};

struct worker_state {
    size_t node, slots, most_leases;
    struct lease *leases; /* NULL once it has left */
    size_t held, wanted;  /* leases; and of those, the ones that have a shard */
    bool has_suspect;
};

/* A shard that several nodes see is in the queue of each, and is skipped there once it is taken. */
struct queue {
    size_t *shards;
    size_t first, count;
};

struct node_state {
    struct queue queue;
    size_t worker_count;
    int64_t empty_since_ns;
};

struct scheduler {
    struct arena *arena, *batch_arena;
    struct scheduler_listener *listener;
    int64_t patience_ns;
    struct worker_state *workers;
    struct node_state *nodes;
    size_t worker_count, node_count, slots;

    const struct shard_terms *terms;
    struct shard_state *shards;
    size_t shard_count, unsettled, waiting, done;
    int64_t begun_ns, done_ns;
    struct queue anywhere;
    size_t *slow;
    size_t slow_count;
};

struct scheduler *scheduler_create(struct arena *arena, struct scheduler_listener *listener, int64_t patience_ns)
{
    struct scheduler *self = ARENA_NEW(arena, struct scheduler);
    *self = (struct scheduler){arena, arena_child(arena), listener, patience_ns};
    return self;
}

static struct node_state *node_of(struct scheduler *self, size_t node)
{
    while (self->node_count <= node)
        ARENA_PUSH(self->arena, self->nodes, self->node_count, (struct node_state){.empty_since_ns = INT64_MIN});
    return &self->nodes[node];
}

static void enqueue(struct scheduler *self, size_t shard)
{
    const struct shard_terms *terms = &self->terms[shard];
    for (size_t i = 0; i < MAX_OF(terms->node_count, (size_t)1); i++) {
        struct queue *queue = terms->node_count ? &node_of(self, terms->nodes[i])->queue : &self->anywhere;
        ARENA_PUSH(self->batch_arena, queue->shards, queue->count, shard);
    }
    self->waiting++;
}

void scheduler_begin(struct scheduler *self, const struct shard_terms *terms, size_t count, int64_t now_ns)
{
    for (struct worker_state *worker = self->workers; worker < self->workers + self->worker_count; worker++) {
        for (size_t lease = 0; worker->leases && lease < worker->most_leases; lease++)
            worker->leases[lease].shard = NO_SHARD;
        worker->wanted = 0;
        worker->has_suspect = false;
    }
    arena_reset(self->batch_arena);
    for (size_t node = 0; node < self->node_count; node++)
        self->nodes[node].queue = (struct queue){0};
    self->anywhere = (struct queue){0};
    self->terms = terms;
    self->shards = ARENA_ZEROS(self->batch_arena, struct shard_state, count);
    self->slow = ARENA_ARRAY(self->batch_arena, size_t, count);
    self->shard_count = self->unsettled = count;
    self->waiting = self->done = self->slow_count = 0;
    self->begun_ns = now_ns;
    self->done_ns = 0;
    for (size_t shard = 0; shard < count; shard++)
        enqueue(self, shard);
}

size_t scheduler_unsettled(const struct scheduler *self)
{
    return self->unsettled;
}

size_t scheduler_join(struct scheduler *self, size_t node, size_t slots)
{
    node_of(self, node)->worker_count++;
    self->slots += slots;
    struct worker_state worker = {node, slots, scheduler_most_leases(slots)};
    worker.leases = ARENA_ZEROS(self->arena, struct lease, worker.most_leases);
    return ARENA_PUSH(self->arena, self->workers, self->worker_count, worker);
}

void scheduler_resize(struct scheduler *self, size_t worker, size_t slots)
{
    struct worker_state *member = &self->workers[worker];
    self->slots -= member->slots;
    member->slots = MIN_OF(MAX_OF(slots, (size_t)1), member->most_leases / LEASES_A_SLOT);
    self->slots += member->slots;
}

size_t scheduler_slots(const struct scheduler *self)
{
    return self->slots;
}

/* Parts a lease from its shard. */
static void detach(struct scheduler *self, struct holder holder)
{
    struct worker_state *worker = &self->workers[holder.worker];
    struct shard_state *state = &self->shards[worker->leases[holder.lease].shard];
    if (state->copies[0].worker == holder.worker)
        state->copies[0] = state->copies[1];
    state->copy_count--;
    worker->leases[holder.lease].shard = NO_SHARD;
    worker->has_suspect &= --worker->wanted > 0;
}

static void settle(struct scheduler *self, size_t shard, enum shard_fate fate)
{
    struct shard_state *state = &self->shards[shard];
    while (state->copy_count) {
        struct holder loser = state->copies[0];
        detach(self, loser);
        self->listener->cancel(self->listener, loser.worker, loser.lease);
    }
    state->is_settled = true;
    self->unsettled--;
    self->listener->settle(self->listener, shard, fate);
}

void scheduler_leave(struct scheduler *self, size_t worker, bool is_blamed, int64_t now_ns)
{
    struct worker_state *member = &self->workers[worker];
    bool was_alone = member->wanted == 1;
    for (size_t lease = 0; lease < member->most_leases; lease++) {
        size_t shard = scheduler_shard_of(self, worker, lease);
        if (shard == NO_SHARD)
            continue;
        struct shard_state *state = &self->shards[shard];
        detach(self, (struct holder){worker, lease});
        state->losses += is_blamed;
        if (state->copy_count)
            continue;
        if (self->terms[shard].runs_once)
            settle(self, shard, FATE_IN_DOUBT);
        else if (is_blamed && was_alone && state->losses >= FATAL_LOSSES)
            settle(self, shard, FATE_POISON);
        else
            enqueue(self, shard);
    }
    member->leases = NULL;
    self->slots -= member->slots;
    self->nodes[member->node].worker_count--;
    self->nodes[member->node].empty_since_ns = now_ns;
}

static bool is_waiting(const struct shard_state *state)
{
    return !state->is_settled && !state->copy_count;
}

static size_t first_waiting(const struct scheduler *self, struct queue *queue)
{
    while (queue->first < queue->count && !is_waiting(&self->shards[queue->shards[queue->first]]))
        queue->first++;
    return queue->first < queue->count ? queue->shards[queue->first] : NO_SHARD;
}

static bool is_visible(const struct shard_terms *terms, size_t node)
{
    for (size_t i = 0; i < terms->node_count; i++)
        if (terms->nodes[i] == node)
            return true;
    return !terms->node_count;
}

static size_t find_slow(const struct scheduler *self, size_t worker)
{
    for (size_t i = 0; i < self->slow_count; i++) {
        const struct shard_state *state = &self->shards[self->slow[i]];
        if (state->copy_count == 1 && state->copies[0].worker != worker && !state->losses &&
            is_visible(&self->terms[self->slow[i]], self->workers[worker].node))
            return self->slow[i];
    }
    return NO_SHARD;
}

static size_t choose(struct scheduler *self, size_t number)
{
    enum { PLENTY_A_SLOT = 2 };
    const struct worker_state *worker = &self->workers[number];
    bool has_free_slot = worker->held < worker->slots;
    if (worker->has_suspect || worker->held >= LEASES_A_SLOT * worker->slots)
        return NO_SHARD;
    size_t shard = first_waiting(self, &self->nodes[worker->node].queue);
    shard = shard != NO_SHARD ? shard : first_waiting(self, &self->anywhere);
    if (shard == NO_SHARD)
        return has_free_slot ? find_slow(self, number) : NO_SHARD;
    if (self->shards[shard].losses && worker->wanted)
        return NO_SHARD;
    /* Near the end, a shard that waits on one worker could have started on another. */
    bool may_wait = self->waiting > PLENTY_A_SLOT * self->slots && !self->terms[shard].runs_once;
    return has_free_slot || may_wait ? shard : NO_SHARD;
}

size_t scheduler_next(struct scheduler *self, size_t worker, size_t *lease, int64_t now_ns)
{
    size_t shard = choose(self, worker);
    if (shard == NO_SHARD)
        return NO_SHARD;
    struct worker_state *member = &self->workers[worker];
    struct shard_state *state = &self->shards[shard];
    for (*lease = 0; member->leases[*lease].is_held;)
        ++*lease;
    member->leases[*lease] = (struct lease){true, shard, now_ns};
    member->held++;
    member->wanted++;
    member->has_suspect = state->losses > 0;
    self->waiting -= !state->copy_count;
    state->copies[state->copy_count++] = (struct holder){worker, *lease};
    return shard;
}

bool scheduler_holds(const struct scheduler *self, size_t worker, size_t lease)
{
    const struct worker_state *member = &self->workers[worker];
    return member->leases && lease < member->most_leases && member->leases[lease].is_held;
}

size_t scheduler_shard_of(const struct scheduler *self, size_t worker, size_t lease)
{
    return scheduler_holds(self, worker, lease) ? self->workers[worker].leases[lease].shard : NO_SHARD;
}

void scheduler_release(struct scheduler *self, size_t worker, size_t lease, int64_t now_ns)
{
    struct worker_state *member = &self->workers[worker];
    size_t shard = member->leases[lease].shard;
    if (shard != NO_SHARD) {
        self->done++;
        self->done_ns += now_ns - member->leases[lease].since_ns;
        detach(self, (struct holder){worker, lease});
        settle(self, shard, FATE_DONE);
    }
    member->leases[lease].is_held = false;
    member->held--;
}

static bool is_deserted(const struct scheduler *self, size_t node, int64_t now_ns)
{
    const struct node_state *state = &self->nodes[node];
    return !state->worker_count && now_ns - MAX_OF(state->empty_since_ns, self->begun_ns) >= self->patience_ns;
}

static void settle_stranded(struct scheduler *self, const struct queue *queue, int64_t now_ns)
{
    for (size_t at = queue->first; at < queue->count; at++) {
        size_t shard = queue->shards[at];
        bool is_stranded = is_waiting(&self->shards[shard]);
        for (size_t i = 0; is_stranded && i < self->terms[shard].node_count; i++)
            is_stranded = is_deserted(self, self->terms[shard].nodes[i], now_ns);
        if (is_stranded) {
            self->waiting--;
            settle(self, shard, FATE_STRANDED);
        }
    }
}

void scheduler_tick(struct scheduler *self, int64_t now_ns)
{
    for (size_t node = 0; node < self->node_count; node++)
        if (is_deserted(self, node, now_ns))
            settle_stranded(self, &self->nodes[node].queue, now_ns);
    int64_t mean_ns = self->done ? self->done_ns / (int64_t)self->done : 0;
    int64_t slow_ns = MAX_OF(SLOW_FACTOR * mean_ns, (int64_t)LEAST_SLOW_NS);
    self->slow_count = 0;
    for (size_t worker = 0; worker < self->worker_count; worker++) {
        const struct worker_state *state = &self->workers[worker];
        for (size_t lease = 0; state->leases && lease < state->most_leases; lease++) {
            size_t shard = scheduler_shard_of(self, worker, lease);
            if (shard != NO_SHARD && self->shards[shard].copy_count == 1 && !self->terms[shard].runs_once &&
                now_ns - state->leases[lease].since_ns > slow_ns)
                self->slow[self->slow_count++] = shard;
        }
    }
}
