/* Our own comparison of a model's modules on the NPU and on the GPU. Each module has at most one partner, a backward
 * module has none, and both a module's name and its parents' must be at least as alike as the threshold. */
#pragma once

#include "base/table.h"

/* Both have parent, name and totalNs, and the NPU's also isBackward. One row for each pair or lone module:
 * Match (exact, fuzzy, backward, npu only or gpu only), NpuParent, NpuModule, GpuParent, GpuModule, Likeness, NpuNs,
 * GpuNs, DiffNs and Ratio. The greatest differences come first. */
struct table *match_modules(struct arena *arena, const struct table *gpu_stats, const struct table *npu_stats,
                            double threshold);
