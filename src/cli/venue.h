/* Where a run's ranks are found and where its shards run: here on threads, or on workers. */
#pragma once

#include "cli/spread.h"

struct venue {
    struct search search;
    struct captures captures;
    struct executor *executor;
};

/* With no `executor`, SPREAD_FLAGS choose one. Workers stay until the invocation's arena goes. */
bool venue_open(const struct invocation *invocation, const struct plan *plan, struct executor *executor,
                struct venue *venue, struct error *error);
