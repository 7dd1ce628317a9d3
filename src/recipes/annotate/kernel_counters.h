/* The PMU counters of a rank's kernels, turned from a row for each value into a column for each counter. */
#pragma once

#include "recipes/mapper.h"

struct kernel_counters {
    struct table *values; /* a real column for each counter, in the order of their names; 0 where a kernel has none */
    const uint32_t *rows; /* for each kernel, its row of `values`. The halves of a mixed kernel share one */
};

/* `kernels` has a `globalTaskId` that is never null. A rank without counters gets no columns. */
bool kernel_counters_read(struct mapper *mapper, const struct table *kernels, struct kernel_counters *result);
