/* One rank's timeline for the page: all of it, or a window of time. docs/timeline.md has the format. */
#pragma once

#include "base/buffer.h"
#include "base/intervals.h"
#include "profile/location.h"

enum { TIMELINE_EMBEDDED_EVENTS = 500000, TIMELINE_SERVED_EVENTS = 200000, TIMELINE_MOST_EVENTS = 10000000 };
#define ALL_TIME ((struct interval){INT64_MIN, INT64_MAX})

struct timeline;

/* Reads the rank's events, in one step or in EVERY_STEP, and keeps about 24 bytes of each in `arena`. No file stays
 * open. NULL on failure, which is of kind ERROR_LACKING if the rank has no events. */
struct timeline *timeline_open(struct arena *arena, const struct location *location, int64_t step_id,
                               const char *scratch_folder, struct error *error);

/* The events that touch `window`, which is on the rank's own clock and may be any two numbers, as bytes in `arena`. If
 * there are more than `most_events`, short neighbours are bundled, which keeps their count and total. */
struct buffer timeline_window(struct arena *arena, const struct timeline *timeline, struct interval window,
                              size_t most_events);
size_t timeline_event_count(const struct timeline *timeline);
