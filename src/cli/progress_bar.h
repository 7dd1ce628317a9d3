/* A progress bar with an ETA, on standard error. */
#pragma once

#include "coordinator/wave.h"

/* NULL unless standard error is a terminal. The bar erases itself at each wave's end. */
struct progress *progress_bar_create(struct arena *arena);
/* For a run that stopped in the middle of a wave. NULL is fine. */
void progress_bar_erase(struct progress *progress);
