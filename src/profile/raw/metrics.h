/* From a task's counters to the times, ratios and bandwidths that msprof reports. */
#pragma once

#include "profile/raw/model.h"

enum { MOST_METRICS = 2 * 18 };

/* Fills `metrics`, or says in a note why there are none. */
void metrics_choose(struct raw_capture *capture);
void metrics_choose_for(struct raw_capture *capture, const struct raw_setup *setup);
/* One value for each of `metrics`, as in op_summary: times are in microseconds. The task must have counters. */
void metrics_of_task(const struct raw_capture *capture, const struct raw_task *task, double values[MOST_METRICS]);
bool metric_is_time(const struct raw_metric *metric);
bool metric_is_cycles(const struct raw_metric *metric);
