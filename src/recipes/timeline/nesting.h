/* The trace format lets the slices of a track nest, but not cross, and Perfetto drops those that do. */
#pragma once

#include "base/arena.h"
#include <stdint.h>

/* Older versions of Perfetto count the depth in a byte. */
enum { DEEPEST_SLICE = 250 };

/* Deals one lane's events, ordered by start and then longest first, to tracks on which they nest. Each goes to the
 * first that can take it. Sets `tracks` to numbers from 0, and returns how many there are. */
size_t nest_slices(struct arena *arena, const int64_t *starts_ns, const int64_t *durations_ns, size_t count,
                   int64_t *tracks);
