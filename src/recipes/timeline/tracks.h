/* Laying one rank's events out on the tracks of a trace. */
#pragma once

#include "recipes/timeline/events.h"

/* Emits "tracks" (name, count), and "events" in the order of their tracks, and on each of their starts. */
void tracks_emit(struct mapper *mapper, const struct rank_events *self);
