/* The profiler's tables of events, each brought into the columns of events.h. */
#pragma once

#include "recipes/timeline/events.h"

/* Tables with startNs, endNs, layer, name and lane, and with those of type, kind (a task's type), device, group,
 * label, shapes and stack that they know. Their times are sound, but may be strays. */
bool layers_read(struct mapper *mapper, struct table_list *layers);
