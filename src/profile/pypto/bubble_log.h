/* PyPTO's bubble_analysis.log: how long each core worked and waited, and the tasks that waited longest. */
#pragma once

#include "base/table.h"
#include "profile/text/input.h"

/* Times are microseconds as the log has them, since its ratios would not survive rounding to nanoseconds.
 * `kind` is AIC, AIV or other. A task of the opening list, which is of the whole kernel, has no core. */
#define BUBBLE_CORE_COLUMNS \
    "core:text, kind:text, tasks, workUs:real, waitUs:real, scheduleWaitUs:real, predecessorWaitUs:real"
#define BUBBLE_TASK_COLUMNS "core:text, task, label:text, scheduleWaitUs:real"

struct bubble_log {
    struct table *cores, *tasks;
};

/* Fails, naming the line, if a core is not whole or its times cannot be true. Other oddities become notes. */
bool bubble_log_parse(struct input *input, struct bubble_log *log, struct error *error);
