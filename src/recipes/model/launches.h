/* What the model's modes read of a rank: the framework's operators, their kernels, and the mstx ranges around them. */
#pragma once

#include "recipes/mapper.h"

extern const struct need MODEL_RANGES, FRAMEWORK_CALLS, FRAMEWORK_LINKS, KERNEL_TASKS, KERNEL_NAMES, KERNEL_COLLECTIVES;

/* For the needs of a round that calls the functions below. */
#define LAUNCH_NEEDS \
    &MODEL_RANGES, &FRAMEWORK_CALLS, &FRAMEWORK_LINKS, &KERNEL_TASKS, &KERNEL_NAMES, &KERNEL_COLLECTIVES

/* The mstx events of a domain, in the order of time: name, startNs, endNs and eventType. */
struct table *read_ranges(struct mapper *mapper, const char *domain);
/* The ranges in the domain Module: name, startNs, endNs and isBackward, which is 0. */
struct table *read_modules(struct mapper *mapper);
/* Each kernel, collective and AI CPU task with the operator that launched it, where that began in the chosen step:
 * op, opStartNs, opEndNs, kernel, startNs, endNs, durationNs, and computeRow, its row in COMPUTE_TASK_INFO if it has
 * one. In the order of the operators' starts. NULL on failure, and where there is none. */
struct table *read_launches(struct mapper *mapper);
