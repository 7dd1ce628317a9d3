/* Stages that start when their inputs are ready, on one pool of threads and within one memory budget. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* Stages that succeed or fail together. The first error cancels those that have not started. */
struct flow {
    /* Runs first, and is the only place where stages are added. */
    bool (*begin)(struct flow *flow, struct error *error);
    /* Runs last and alone, whatever happened. `failure` is the first error, or NULL. */
    void (*end)(struct flow *flow, const struct error *failure);
    uint64_t memory_bytes;  /* held from `begin` to `end` */
    atomic_bool has_failed; /* a long stage looks at this, and may then return anything */
    struct flow_state *state;
};

struct stage {
    bool (*run)(void *context, size_t index, struct error *error);
    void *context;
    size_t index;
    /* It waits for each stage added before it that gives a bit which it needs. Stages that both need and give a bit
     * therefore run one after another. */
    uint64_t needs, gives;
};

/* Of the stages that are ready, the one added first starts first. */
void flow_add(struct flow *flow, struct stage stage);

/* Flows begin in their order, each when a thread is idle and its memory is free; one that is larger than the budget
 * runs alone. Returns when all have ended. A signal fails them all. */
void pipeline_run(struct flow *const *flows, size_t count, size_t threads, uint64_t memory_bytes);

enum { DEEPEST_QUEUE = 16 };

/* A bounded queue. Each batch is made in one of `depth` slots, which it keeps until it has been taken. */
struct batches {
    size_t count, depth;
    void (*make)(void *context, size_t index, size_t slot);
    bool (*take)(void *context, size_t slot); /* false stops the rest */
    void *context;
};

/* For a running stage: its thread and any idle ones make the batches, and its thread takes them in order. */
void flow_batches(struct flow *flow, struct batches batches);
