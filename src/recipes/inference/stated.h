/* The profiler's own summaries of a rank's time. They check the events, or stand in for them, and are never added. */
#pragma once

#include "profile/text/totals.h"
#include "recipes/inference/usage.h"

struct stated {
    struct totals totals;
    const struct table *steps; /* StepTraceTime */
};

/* With --step_id there are none. False if the step trace is damaged. */
bool stated_read(struct mapper *mapper, struct stated *stated);
/* A note for each summary that differs from the events by more than `tolerance`. */
void stated_cross_check(struct mapper *mapper, const struct stated *stated, const struct observed *observed,
                        const struct usage *whole, double tolerance);
/* What the summaries alone tell, and the operators, which it emits. False if there is no summary. */
bool stated_usage(struct mapper *mapper, const struct stated *stated, struct usage *usage);
