/* The ranks' clocks, from the moment that they agree on: a collective's end. */
#pragma once

#include "recipes/diagnosis/cluster/window.h"

/* For each member, what to subtract from its times in this window to put them on one clock. Estimating them anew in
 * each window follows drift. Sets the `clock_offset_ns` of those that have none, against the first member's clock. */
double *clocks_estimate(struct cluster *cluster, const struct window *window);
