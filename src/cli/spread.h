/* The flags that spread a run over worker processes. */
#pragma once

#include "cli/plan.h"
#include "coordinator/hub.h"

extern const struct flag SPREAD_FLAGS[];

#define WORKER_TIMEOUT_FLAG(help)                                     \
    {                                                                 \
        "worker_timeout", FLAG_INT, "SECONDS", "60", help, .least = 1 \
    }
int64_t worker_timeout_ns(const struct settings *flags);

bool spread_is_wanted(const struct settings *flags);
/* Whether there may be workers that cannot see this process's scratch folder. */
bool spread_misses_scratch(const struct settings *flags);
/* Why the flags do not fit together; NULL if they do. */
const char *spread_misfit(const struct settings *flags, const struct plan *plan);
/* Checks that. If they ask for an allocation, this process becomes salloc, and runs again. */
bool spread_prepare(const struct invocation *invocation, const struct plan *plan, struct error *error);