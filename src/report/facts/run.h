/* What the results' record says: what was analyzed and when, and what was left out. */
#pragma once

#include "report/stored.h"

/* Path, Capture, StartedAt and Ranks (how many were read) of the last run. No row if the results have no record. */
struct table *facts_run(struct stored *stored);
/* Status ("absent", "lacking" or "failed"), Reason, Modes, Ranks (as "0-7,64") and Count, for each cause. */
struct table *facts_left_out(struct stored *stored);
/* Mode and Note: the warnings, the modes that have no results and why, and results that are of another capture. */
struct table *facts_notes(struct stored *stored);
