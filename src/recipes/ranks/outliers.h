/* The peer's tests for a member of a collective that took far less time than the others, having come last. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

/* Puts the places of such members in `places`, which has room for all, and returns how many there are. Up to 100
 * members get Dixon's test, which finds at most one; more get the rule of three deviations. */
size_t outliers_find(struct arena *arena, const int64_t *durations_ns, size_t count, uint32_t *places);
