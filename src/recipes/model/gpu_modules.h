/* A GPU baseline's kernel time by module, from the NVTX ranges that were open when each kernel was launched. */
#pragma once

#include "profile/nsight.h"

/* A range is a module if its name holds one of the comma-separated `words`, and an operator if it holds "::". One row
 * for each device, parent (as /A/B), module, op and kernel (`kernels`), with totalNs, meanNs and count, as in
 * module_stats.h. Kernels outside every module have a null module. */
struct table *gpu_module_stats(struct arena *arena, const struct nsight *profile, const char *words);
