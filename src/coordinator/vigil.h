/* Noticing a rank whose files change between a run's rounds. Each round opens them afresh, so the readers' own checks
 * cannot see that, and the results would mix two captures. */
#pragma once

#include "coordinator/analysis.h"

struct vigil;

/* Notes how the files are now. NULL if no mode reads a rank twice, or if one writes to the ranks itself. */
struct vigil *vigil_begin(struct arena *arena, const struct analysis_request *request);
/* After each wave: from the second on, the answers of ranks that have changed become failures. `vigil` may be NULL. */
void vigil_check(struct vigil *vigil, struct wave_run *run);
