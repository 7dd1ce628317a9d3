/* A progress bar with an ETA, on standard error. */
#pragma once

#include "coordinator/wave.h"

/* `serve` names a file in this variable, and its child keeps a record there in place of a bar. */
#define PROGRESS_VARIABLE "MSPROF_CLUSTER_PROGRESS_FILE"
struct progress_record {
    uint64_t wave, done, total; /* the first wave is 1 */
};
/* Leaves the record as it is if none was written yet. */
void progress_record_read(const char *path, struct progress_record *record);

/* NULL unless standard error is a terminal, or a record is wanted. The bar erases itself at each wave's end. */
struct progress *progress_bar_create(struct arena *arena);
/* For a run that stopped in the middle of a wave. NULL is fine. */
void progress_bar_erase(struct progress *progress);
