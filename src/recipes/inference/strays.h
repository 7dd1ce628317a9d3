/* Keeping a stray timestamp from stretching the window. */
#pragma once

#include "recipes/mapper.h"

/* The stretch that holds most of the events, where an hour with none ends a stretch. There must be some. */
struct interval strays_main_stretch(struct arena *arena, const struct table *events);
/* Without the events that last over an hour, or lie over an hour outside `span`. A note counts them. */
struct table *strays_drop(struct mapper *mapper, const struct table *events, struct interval span, const char *what);
