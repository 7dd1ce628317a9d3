/* Several ranks as one file in the Trace Event Format, written a batch of events at a time. */
#pragma once

#include "recipes/recipe.h"

struct trace {
    struct reducer reducer;    /* whose partials have "steps", "operators", "details", "tracks" and "events" */
    const struct table *ranks; /* Rank, ClockOffsetNs */
    int64_t origin_ns;         /* on the common clock: the trace's time 0 */
};

/* A spool_filler for a `struct trace`. */
void trace_fill(struct spool *spool, const void *context);
