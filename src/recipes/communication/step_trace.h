/* ClusterStepTraceTime and cluster_step_trace_time.csv: each rank's steps, then the greatest times of each stage. */
#pragma once

#include "recipes/communication/placement.h"

/* `times` has rank_id and the columns of step_times_read, and `stages` is from stages_find. With `as_text` the result
 * has the CSV file's headings and spelling. */
struct table *step_trace_table(struct arena *arena, const struct table *times, const struct table *stages,
                               const struct parallelism *sizes, bool as_text);
