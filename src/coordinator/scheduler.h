/* Which worker runs which shard, and what happens when one is lost. A state machine with no sockets and no clock: the
 * caller tells it what happened and when. Every shard of a batch is settled exactly once. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

#define NO_SHARD SIZE_MAX

/* A worker holds up to this many leases for each slot, so that its next shard is there when one ends. */
enum { LEASES_A_SLOT = 2 };

/* One that joined with fewer slots may ask for up to this many. */
enum { MOST_ASKED_SLOTS = 64 };

/* What the leases of a worker that joined with this many slots are numbered below. */
static inline size_t scheduler_most_leases(size_t slots)
{
    return LEASES_A_SLOT * MAX_OF(slots, (size_t)MOST_ASKED_SLOTS);
}

struct shard_terms {
    const size_t *nodes; /* those that can see it */
    size_t node_count;   /* 0 if every node can */
    bool runs_once;      /* it writes files: never twice at once, so not again after a worker that may still live */
};

enum shard_fate {
    FATE_DONE,
    FATE_POISON,   /* two workers were lost with it, the second while it ran there alone */
    FATE_IN_DOUBT, /* it runs once, and its worker was lost */
    FATE_STRANDED  /* none of its nodes has had a worker for `patience_ns` */
};

/* These must not call the scheduler. */
struct scheduler_listener {
    void (*settle)(struct scheduler_listener *listener, size_t shard, enum shard_fate fate);
    /* Another copy won. The lease stays taken until the worker releases it. */
    void (*cancel)(struct scheduler_listener *listener, size_t worker, size_t lease);
};

struct scheduler;

struct scheduler *scheduler_create(struct arena *arena, struct scheduler_listener *listener, int64_t patience_ns);
/* Starts a batch, to be handed out in order. `terms` must last until the next. Leases still held lose their shards. */
void scheduler_begin(struct scheduler *self, const struct shard_terms *terms, size_t count, int64_t now_ns);
size_t scheduler_unsettled(const struct scheduler *self);

/* Returns the worker's number, which is never used again. Nodes are numbered by the caller, from 0. */
size_t scheduler_join(struct scheduler *self, size_t node, size_t slots);
/* Changes how many shards it is given from now on, within its most leases. Those that it holds stay. */
void scheduler_resize(struct scheduler *self, size_t worker, size_t slots);
/* Of all workers, as they are now. */
size_t scheduler_slots(const struct scheduler *self);
/* `is_blamed` unless it left in good order. */
void scheduler_leave(struct scheduler *self, size_t worker, bool is_blamed, int64_t now_ns);

/* The next shard for this worker, or NO_SHARD. A lease has the worker's lowest free number. */
size_t scheduler_next(struct scheduler *self, size_t worker, size_t *lease, int64_t now_ns);
bool scheduler_holds(const struct scheduler *self, size_t worker, size_t lease);
/* The shard of a lease that is held; NO_SHARD if its result is no longer wanted. */
size_t scheduler_shard_of(const struct scheduler *self, size_t worker, size_t lease);
/* The worker has finished with a lease that it holds. If the shard is still wanted, this settles it as done. */
void scheduler_release(struct scheduler *self, size_t worker, size_t lease, int64_t now_ns);
/* Call it a few times a second, and then offer every worker more. It finds slow and stranded shards. */
void scheduler_tick(struct scheduler *self, int64_t now_ns);
