/* The time that a rank's asynchronous memory copies take, and how much of it nothing else hides. */
#pragma once

#include "recipes/timed_events.h"

/* Both optional. A round that calls copies_by_step lists them, and LAUNCH_TIMES. */
extern const struct need COPY_TASKS, COPY_KERNELS;

/* For each step with copies: `step`, `copyNs`, and the part beside no kernel and none of the `operators` (startNs,
 * endNs, step), as the peer finds it in `peerExposedNs` and exactly in `ExposedCopyNs`. NULL if a table is damaged. */
struct table *copies_by_step(struct mapper *mapper, const struct table *operators, const struct table *steps);
