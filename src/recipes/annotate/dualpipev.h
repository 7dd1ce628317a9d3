/* The order of work under DualPipeV, where each stage holds two chunks of the model. */
#pragma once

#include "base/table.h"

/* One step of `stage`: the text `name` of each block in the chart, and its phase as `type`, from 0 to 6. The first
 * chunk's microbatches count from 0, and the second's from `microbatches`, which is at least 2 * `stages`. */
struct table *dualpipev_schedule(struct arena *arena, int64_t stage, int64_t stages, int64_t microbatches);
