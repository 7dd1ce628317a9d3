/* What the builders of the device's tables share. */
#pragma once

#include "base/table.h"

/* Whether a row of the kernel list is a communication operator, and not a task. */
bool kernel_is_operator(const struct text *name, const struct text *core);
/* For each event, the task that it is, or NO_ROW: the nearest that starts within a microsecond of it, and that has
 * its streamId and taskId, or its name where it has no ids. The files round a time differently. No task is given twice.
 */
uint32_t *tasks_match(struct arena *arena, const struct table *events, const struct table *tasks);
