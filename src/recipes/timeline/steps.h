/* The steps of a timeline. */
#pragma once

#include "recipes/recipe.h"

/* step, startNs and endNs of those of `wanted` that the rank has, or of all if none is wanted, in the order of time.
 * A step lasts until the next one starts. NULL, with the error set, if it has none of those wanted. */
struct table *timeline_steps(struct mapper *mapper, struct rank_set wanted);

/* A mapper for the same rank, as if --step_id were `step_id`. Its notes are dropped, and it has emitted nothing. */
struct mapper mapper_for_step(const struct mapper *mapper, int64_t step_id);
