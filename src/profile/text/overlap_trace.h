/* msprof writes no step_trace_time.csv, but its timeline has an overlap analysis. */
#pragma once

#include "profile/text/builder.h"

/* Puts StepTraceTime, with the whole capture as one step, if the timeline has that analysis. */
bool overlap_trace_build(struct text_profile *profile, struct error *error);
