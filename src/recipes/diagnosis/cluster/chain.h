/* One rank's communication operators as a chain of dependencies: one row each, which is all that a replay needs. */
#pragma once

#include "recipes/diagnosis/cluster/transfers.h"

enum chain_kind { CHAIN_COLLECTIVE, CHAIN_ALL_TO_ALL, CHAIN_SEND, CHAIN_RECEIVE, CHAIN_BATCH };

static inline bool chain_is_point_to_point(int64_t kind)
{
    return kind >= CHAIN_SEND;
}

/* The columns, with times that count from the start of the first step:
 *   slot, kind, number       `number` is the same for one collective on every member of its group
 *   start, duration
 *   moving, held             the time on its busiest link, and its longest wait (0 if unknown)
 *   join                     the first row that the device held back for its end; null if it ran in the background
 *   blocked, blockedAtEnd    running sums, at its start and end, of the time spent only on waiting for some operator
 *   compute, computeAtEnd    running sums of the time spent computing                                              */
struct table *chain_build(struct arena *arena, const struct activity *activity, const struct transfers *transfers);

/* Pieces of time that are in order, each with a weight. */
struct pieces {
    int64_t *ends_ns;
    double *sums; /* of the weights, up to and with each piece */
    size_t count;
};

/* Adds, for each operator, the sum of the pieces that ended by its start and by its end, as two columns. */
void chain_add_sums(struct table *chain, const struct activity *activity, struct pieces pieces, const char *at_start,
                    const char *at_end);
/* From the columns endNs and `weight`, in any order. */
struct pieces pieces_of_table(struct arena *arena, const struct table *table);
