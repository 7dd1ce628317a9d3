/* The profiler's own summaries, which stand in where a rank has no trace or marks no steps. */
#pragma once

#include "recipes/diagnosis/cluster/activity.h"

/* 13 for "step13" or "13"; WHOLE_CAPTURE for anything else. */
int64_t step_of_label(const struct text *label);

/* These fail only if a table is damaged. */

/* The communication operators: name, GroupName, startNs, endNs, step, and nulls for opId, count and retry. */
struct table *summaries_operators(struct mapper *mapper);

/* step, startNs and endNs: `whole`, cut after the last operator of each step that the summaries name. */
struct table *summaries_infer_steps(struct mapper *mapper, struct interval whole, int64_t middle_ns);

/* For a rank with no kernels: adds the steps' totals, and sets the activity's `detail`. */
bool summaries_add_totals(struct mapper *mapper, struct activity *activity);
