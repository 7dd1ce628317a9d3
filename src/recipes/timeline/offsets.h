/* The ranks' clock offsets, by diagnose's estimate, without the rest of its work. */
#pragma once

#include "recipes/diagnosis/cluster/survey.h"

/* A map with SURVEY_NEEDS, of the first of `steps` that the rank has, or of all if there are none. It emits nothing
 * for a rank that cannot tell, and does not fail. */
void offsets_map(struct mapper *mapper, struct rank_set steps);

/* After that map, fills in those of `offsets_ns` that are null: how far the clock of each of `ranks` is ahead of that
 * of the first with a collective. Returns how many of them, though they have collectives, are still unknown. */
size_t offsets_reduce(const struct reducer *reducer, struct rank_set ranks, int64_t *offsets_ns);
