/* What a rank did before a collective, and where a late rank fell behind an early one. */
#pragma once

#include "recipes/recipe.h"

/* All optional: a rank that lacks some is explained from the rest. */
extern const struct need HISTORY_TASKS, HISTORY_KERNELS, HISTORY_TRANSFERS, HISTORY_CALLS, HISTORY_OPERATORS,
    HISTORY_CONNECTIONS;

/* Emits the rank's device tasks, and its launches and host calls that end by `until_ns`. */
bool history_map(struct mapper *mapper, int64_t until_ns);

/* One collective on one rank. */
struct arrival {
    int64_t rank, start_ns, end_ns;
};

/* Why `slow` came to the collective after `fast`, in the peer's words. Both must have been through history_map.
 * The peer means to look at the device tasks before the collective, but looks at the last ones of the capture; so does
 * `as_peer`. */
const char *history_explain(struct reducer *reducer, struct arrival slow, struct arrival fast, bool as_peer);
