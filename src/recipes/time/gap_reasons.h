/* Why the device was idle, by the peer's rules and in its words. */
#pragma once

#include "recipes/time/dispatch.h"

/* Adds `pytorchIdleTime(us)`, `cannIdleTime(us)` and `reason` to `gaps` (startNs, endNs), which are in the order of
 * time. `tasks` has startNs, endNs, connectionId and taskType. */
void gap_reasons_add(struct arena *arena, struct table *gaps, const struct table *tasks,
                     const struct dispatch *dispatch);
