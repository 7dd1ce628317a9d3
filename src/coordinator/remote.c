#include "coordinator/remote.h"

#include "base/interrupt.h"
#include "base/machine.h"
#include "coordinator/scheduler.h"
#include "coordinator/transfer.h"
#include "worker/orders.h"

#define SELF(pointer, member) ((struct remote *)((char *)(pointer)-offsetof(struct remote, member)))

/* Of --memory, what may be on its way, and as much again what is being put together. */
enum { TRANSIT_DIVISOR = 8, LEAST_CREDIT = 4 << 10, MOST_CREDIT = 8 << 20 };

struct lease_state {
    struct transfer transfer;
    uint64_t tasks_in;
    int64_t window_bytes, owed_bytes; /* its credit in all; what it has used, and has not got back */
};

struct member {
    size_t worker;      /* the scheduler's number */
    size_t wave_number; /* of the last that it was sent */
    struct lease_state *leases;
};

/* One call of `run`. */
struct batch {
    const struct shard *shards;
    size_t count;
    struct receiver *receiver;
    const char *wave_bytes;
    size_t wave_size;
    const char *failure; /* of the shard whose DONE is being handled */
    struct error *error;
    bool has_failed;
};

struct remote {
    struct executor executor;
    struct hub_listener hub_listener;
    struct scheduler_listener scheduler_listener;
    struct arena *arena, *scratch;
    struct hub *hub;
    struct scheduler *scheduler;
    struct resources resources;
    int64_t timeout_ns;
    struct peer **peers; /* by the scheduler's numbers */
    size_t peer_count, threads, launch_count, wave_number;
    struct transfer_room room;
    uint64_t credit_out_bytes;
    struct batch *batch;   /* NULL between waves */
    struct survey *survey; /* NULL unless one is under way */
};

/* Workers that are still starting count too, so that the first to arrive do not take all the credit. */
static int64_t window_for(const struct remote *self)
{
    uint64_t budget = self->resources.memory_bytes / TRANSIT_DIVISOR;
    uint64_t share = budget / (LEASES_A_SLOT * MAX_OF(scheduler_slots(self->scheduler), self->launch_count));
    uint64_t left = budget - MIN_OF(budget, self->credit_out_bytes);
    return (int64_t)MIN_OF(MAX_OF(MIN_OF(share, left), (uint64_t)LEAST_CREDIT), (uint64_t)MOST_CREDIT);
}

/* Gives the peer one more shard, if it is due one. */
static bool assign_one(struct remote *self, struct peer *peer)
{
    struct member *member = peer->state;
    const struct batch *batch = self->batch;
    size_t lease, shard = NO_SHARD;
    if (batch && !peer->is_unreachable)
        shard = scheduler_next(self->scheduler, member->worker, &lease, clock_monotonic_ns());
    if (shard == NO_SHARD)
        return false;
    if (member->wave_number != self->wave_number)
        hub_send(self->hub, peer, (struct message){SAY_WAVE, .bytes = batch->wave_bytes, .size = batch->wave_size});
    member->wave_number = self->wave_number;
    member->leases[lease] = (struct lease_state){.window_bytes = window_for(self)};
    self->credit_out_bytes += (uint64_t)member->leases[lease].window_bytes;
    struct wire wire;
    wire_init(&wire, self->scratch);
    wire_array(&wire, 1);
    shard_write(&wire, &batch->shards[shard]);
    hub_send(self->hub, peer,
             (struct message){SAY_SHARD, .lease = (int64_t)lease, .threads = (int64_t)(self->threads / batch->count),
                              .credit_bytes = member->leases[lease].window_bytes, .bytes = wire.buffer.bytes,
                              .size = wire.buffer.size});
    arena_reset(self->scratch);
    return true;
}

static void assign_to(struct remote *self, struct peer *peer)
{
    while (assign_one(self, peer)) {
    }
}

/* One shard each in turn, so that the largest go to different nodes. */
static void assign_to_all(struct remote *self)
{
    size_t count;
    struct peer *const *peers = hub_peers(self->hub, &count);
    for (bool has_given = true; has_given;) {
        has_given = false;
        for (size_t i = 0; i < count; i++)
            has_given |= assign_one(self, peers[i]);
    }
}

static void clear_lease(struct remote *self, struct lease_state *lease)
{
    transfer_clear(&lease->transfer, &self->room);
    self->credit_out_bytes -= (uint64_t)lease->window_bytes;
    lease->window_bytes = 0;
}

static void clear_leases(struct remote *self, const struct peer *peer)
{
    for (size_t lease = 0; lease < scheduler_most_leases(peer->slots); lease++)
        clear_lease(self, &((struct member *)peer->state)->leases[lease]);
}

static void joined(struct hub_listener *listener, struct peer *peer)
{
    struct remote *self = SELF(listener, hub_listener);
    struct member *member = peer->state = ARENA_NEW(peer->arena, struct member);
    member->worker = scheduler_join(self->scheduler, peer->node, peer->slots);
    member->leases = ARENA_ZEROS(peer->arena, struct lease_state, scheduler_most_leases(peer->slots));
    ARENA_PUSH(self->arena, self->peers, self->peer_count, peer);
    self->threads += peer->slots;
    if (self->survey)
        survey_ask(self->survey, self->hub, peer);
    assign_to(self, peer);
}

static void left(struct hub_listener *listener, struct peer *peer, bool is_blamed)
{
    struct remote *self = SELF(listener, hub_listener);
    struct member *member = peer->state;
    scheduler_leave(self->scheduler, member->worker, is_blamed, clock_monotonic_ns());
    clear_leases(self, peer);
    self->threads -= peer->slots;
    if (self->survey)
        survey_forget(self->survey, peer);
}

static const char *deliver(struct remote *self, size_t shard, const struct message *part, const char *bytes)
{
    struct batch *batch = self->batch;
    struct error error;
    struct made_partial partial = {(size_t)part->task, bytes, (size_t)part->total_bytes, part->is_cached != 0};
    if (batch->receiver->accept(batch->receiver, shard, &partial, &error))
        return NULL;
    if (error.kind == ERROR_LACKING)
        return "it sent a partial that is not sound";
    *batch->error = error;
    batch->has_failed = true;
    return NULL;
}

static const char *take_part(struct remote *self, struct peer *peer, size_t shard, const struct message *part)
{
    struct batch *batch = self->batch;
    struct lease_state *lease = &((struct member *)peer->state)->leases[part->lease];
    uint64_t task = part->task < MOST_TASKS ? (uint64_t)1 << part->task : 0;
    const char *whole;
    if ((lease->owed_bytes += (int64_t)part->size) > lease->window_bytes)
        return "it sent more than its credit";
    if (!(task & batch->shards[shard].tasks & ~lease->tasks_in) || !transfer_expects(&lease->transfer, part))
        return "it sent a chunk out of turn";
    if (!transfer_add(&lease->transfer, &self->room, part, &whole, batch->error)) {
        batch->has_failed = true;
        return NULL;
    }
    if (lease->owed_bytes > lease->window_bytes / 2) {
        hub_send(self->hub, peer,
                 (struct message){SAY_CREDIT, .lease = part->lease, .credit_bytes = lease->owed_bytes});
        lease->owed_bytes = 0;
    }
    if (!whole)
        return NULL;
    const char *fault = deliver(self, shard, part, whole);
    lease->tasks_in |= task;
    transfer_clear(&lease->transfer, &self->room);
    return fault;
}

static const char *take_done(struct remote *self, struct peer *peer, size_t shard, const struct message *done)
{
    struct member *member = peer->state;
    if (shard != NO_SHARD) {
        if (!done->text && member->leases[done->lease].tasks_in != self->batch->shards[shard].tasks)
            return "it finished a shard without all of its partials";
        self->batch->failure =
            done->text ? arena_printf(self->scratch, "on %s: %s", hub_node_name(self->hub, peer->node), done->text)
                       : NULL;
    }
    clear_lease(self, &member->leases[done->lease]);
    scheduler_release(self->scheduler, member->worker, (size_t)done->lease, clock_monotonic_ns());
    assign_to(self, peer);
    return NULL;
}

static const char *heard(struct hub_listener *listener, struct peer *peer, const struct message *message)
{
    struct remote *self = SELF(listener, hub_listener);
    const struct member *member = peer->state;
    if (message->type == SAY_LISTING)
        return !self->survey || survey_take(self->survey, peer, message) ? NULL : "it sent a malformed listing";
    if (message->type == SAY_SLOTS) {
        scheduler_resize(self->scheduler, member->worker, (size_t)message->slots);
        return NULL;
    }
    if ((message->type != SAY_PART && message->type != SAY_DONE) ||
        !scheduler_holds(self->scheduler, member->worker, (size_t)message->lease))
        return "it sent what was not asked for";
    if (self->batch && self->batch->has_failed)
        return NULL;
    size_t shard = scheduler_shard_of(self->scheduler, member->worker, (size_t)message->lease);
    if (message->type == SAY_DONE)
        return take_done(self, peer, shard, message);
    return shard == NO_SHARD ? NULL : take_part(self, peer, shard, message);
}

static void settle(struct scheduler_listener *listener, size_t shard, enum shard_fate fate)
{
    struct remote *self = SELF(listener, scheduler_listener);
    const struct batch *batch = self->batch;
    const char *failure = batch->failure;
    if (fate == FATE_POISON)
        failure = "two workers died or hung while they were reading it";
    else if (fate == FATE_IN_DOUBT)
        failure = "its worker was lost while it wrote the rank's files, and may still be at it; run again";
    else if (fate == FATE_STRANDED)
        failure = arena_printf(self->scratch, "it is on node %s, whose worker is gone",
                               hub_node_name(self->hub, batch->shards[shard].location->nodes[0]));
    batch->receiver->finish(batch->receiver, shard, failure);
}

static void cancel(struct scheduler_listener *listener, size_t worker, size_t lease)
{
    struct remote *self = SELF(listener, scheduler_listener);
    hub_send(self->hub, self->peers[worker], (struct message){SAY_CANCEL, .lease = (int64_t)lease});
}

static bool drive(struct remote *self, struct batch *batch)
{
    /* Ranks on a node's own disk fail one by one, when their node is gone. */
    bool needs_any_worker = !batch->shards[0].location->node_count;
    assign_to_all(self);
    while (scheduler_unsettled(self->scheduler)) {
        bool ticks = hub_step(self->hub);
        if (batch->has_failed || !interrupt_check(batch->error))
            return false;
        if (!ticks || !scheduler_unsettled(self->scheduler))
            continue;
        if (needs_any_worker && !hub_check_reach(self->hub, batch->error))
            return false;
        scheduler_tick(self->scheduler, clock_monotonic_ns());
        assign_to_all(self);
    }
    return true;
}

static bool run(struct executor *executor, const struct wave *wave, const struct shard *shards, size_t count,
                struct receiver *receiver, struct error *error)
{
    struct remote *self = SELF(executor, executor);
    if (!count)
        return true;
    struct arena *arena = arena_create();
    struct wave told = *wave;
    told.skips_cache = !self->resources.cache_folder;
    struct batch batch = {shards, count, receiver, .error = error};
    batch.wave_bytes = wave_encode(arena, &told, &batch.wave_size);
    struct shard_terms *terms = ARENA_ARRAY(arena, struct shard_terms, count);
    uint64_t writing = wave_writing_tasks(wave);
    for (size_t i = 0; i < count; i++)
        terms[i] = (struct shard_terms){shards[i].location->nodes, shards[i].location->node_count,
                                        (shards[i].tasks & writing) != 0};
    hub_take_over(self->hub);
    self->batch = &batch;
    self->wave_number++;
    scheduler_begin(self->scheduler, terms, count, clock_monotonic_ns());
    bool ok = drive(self, &batch);
    scheduler_begin(self->scheduler, NULL, 0, clock_monotonic_ns());
    size_t peer_count;
    struct peer *const *peers = hub_peers(self->hub, &peer_count);
    for (size_t i = 0; i < peer_count; i++)
        clear_leases(self, peers[i]);
    self->batch = NULL;
    hub_hand_back(self->hub);
    arena_destroy(arena);
    return ok;
}

static void release(struct executor *executor)
{
    hub_dismiss(SELF(executor, executor)->hub);
}

bool remote_search(struct executor *executor, struct arena *arena, const char *path, size_t expected_nodes,
                   struct search *search, struct blind_spots *blind_spots, struct error *error)
{
    struct remote *self = SELF(executor, executor);
    struct survey survey = {arena, path, .news_ns = clock_monotonic_ns()};
    hub_take_over(self->hub);
    self->survey = &survey;
    for (bool ticks = true; !survey_is_complete(&survey, self->hub, expected_nodes) && !interrupt_pending() &&
                            clock_monotonic_ns() - survey.news_ns <= self->timeout_ns;
         ticks = hub_step(self->hub)) {
        size_t count;
        struct peer *const *peers = hub_peers(self->hub, &count);
        for (size_t i = 0; ticks && i < count; i++)
            survey_ask(&survey, self->hub, peers[i]);
    }
    self->survey = NULL;
    survey_merge(&survey, self->hub, expected_nodes, search, blind_spots);
    bool has_found = search->count || search->run_count;
    bool ok = interrupt_check(error) && (has_found || hub_check_reach(self->hub, error));
    hub_hand_back(self->hub);
    if (ok && !has_found)
        return error_set(error, "no node has a profile in %s%s%s", path, blind_spots->count ? "; " : "",
                         blind_spots->count ? blind_spots->items[0].problem : "");
    return ok;
}

struct executor *remote_executor_create(struct arena *arena, const struct hub_options *options,
                                        const struct resources *resources, struct error *error)
{
    struct remote *self = ARENA_NEW(arena, struct remote);
    *self = (struct remote){{run, release},
                            {joined, left, heard},
                            {settle, cancel},
                            arena_child(arena),
                            arena_child(arena),
                            .resources = *resources,
                            .timeout_ns = options->timeout_ns,
                            .launch_count = options->launch_count,
                            .room = {resources->memory_bytes / TRANSIT_DIVISOR, resources->scratch_folder}};
    self->scheduler = scheduler_create(self->arena, &self->scheduler_listener, options->timeout_ns);
    if (!(self->hub = hub_create(arena, options, &self->hub_listener, error)))
        return NULL;
    hub_hand_back(self->hub);
    return &self->executor;
}
