/* A sorted run: a multiset of integers packed into one blob, at about a byte a value. The statistics of any number of
 * runs together are exact, do not depend on how the values were split, and need only a few blocks of each unpacked.
 * docs/formats.md has the layout. */
#pragma once

#include "base/text.h"

struct statistics {
    int64_t count, min, max;
    __int128 sum;
    double squared_deviations; /* the sum of (value - mean)^2 */
    double quartiles[3];       /* interpolated linearly, as NumPy does */
};

/* Of `count` >= 1 values in ascending order. If `run` is not NULL, it gets them packed. */
struct statistics run_from_sorted(struct arena *arena, const int64_t *values, size_t count, const struct text **run);
/* Of `count` >= 1 runs together. False if a blob is not a run. The arena is used for temporaries only. */
bool runs_merge(struct arena *arena, const struct text *const *runs, size_t count, struct statistics *statistics);
