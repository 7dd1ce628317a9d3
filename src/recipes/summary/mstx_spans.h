/* A rank's mstx spans: its ranges, and its pairs of marks named X_start and X_stop. */
#pragma once

#include "recipes/mapper.h"

/* For the round to declare. */
extern const struct need MSTX_EVENTS_NEED, MSTX_TASKS_NEED, MSTX_STEPS_NEED;

/* One row a span, pairs first, with Name, StepId, isRange, hasTasks, and the integers frameworkNs (only for pairs, and
 * if asked for), cannNs and deviceNs, which are null where the profile does not tell. A name that repeats within a step
 * is numbered: X_0, X_1. NULL on failure.
 */
struct table *mstx_spans(struct mapper *mapper, bool with_framework);
