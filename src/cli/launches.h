/* Where the coordinator listens, and the commands that start its own workers. */
#pragma once

#include "cli/plan.h"
#include "coordinator/hub.h"

/* From SPREAD_FLAGS. `root` is the folder that the ranks lie below. */
bool launches_from_flags(const struct invocation *invocation, const struct plan *plan, const char *root,
                         struct hub_options *options, struct error *error);
