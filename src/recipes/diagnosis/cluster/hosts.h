/* Ranks whose device sits idle for longer than their peers' do, and what the host was doing meanwhile. */
#pragma once

#include "recipes/diagnosis/cluster/fault.h"

/* The steps to look into: `row` of the cluster's steps, `rank`, `step` and the real `excess`. */
struct table *hosts_choose(struct inquiry *inquiry);
/* Emits "stalls", with a row for each of `chosen` that is this rank's. */
bool hosts_map(struct mapper *mapper, const struct activity *activity, const struct table *chosen);
/* `stalls` may be NULL. */
void hosts_judge(struct inquiry *inquiry, const struct table *stalls);

/* The longest of a step's gaps, as many as it takes to make up `excess_ns`: startNs, endNs, and the real `weight`,
 * which is how much of each counts. */
struct table *longest_gaps(struct arena *arena, const struct activity *activity, size_t at, double excess_ns);
