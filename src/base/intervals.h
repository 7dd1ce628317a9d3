/* Sets of time, as sorted intervals that neither overlap nor touch. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

struct interval {
    int64_t start_ns, end_ns;
};

struct intervals {
    struct interval *items;
    size_t count;
};

/* The time that any of `count` intervals covers, in any order. Empty, reversed and null ones cover none. */
struct intervals intervals_from(struct arena *arena, const int64_t *starts_ns, const int64_t *ends_ns, size_t count);
struct intervals intervals_union(struct arena *arena, struct intervals a, struct intervals b);
struct intervals intervals_intersect(struct arena *arena, struct intervals a, struct intervals b);
struct intervals intervals_subtract(struct arena *arena, struct intervals a, struct intervals b);
/* Those that have some time in `window`, uncut. They are a view of the set. */
struct intervals intervals_touching(struct intervals set, struct interval window);
int64_t intervals_length(struct intervals set);
/* How much of the set lies in `window`. */
int64_t intervals_length_within(struct intervals set, struct interval window);
/* How many have ended by then, which is also the place of the first that has not. */
size_t intervals_ended_by(struct intervals set, int64_t time_ns);
