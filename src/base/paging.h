/* Memory that lives in scratch files, for work on arrays that are larger than --memory. The kernel writes it out and
 * reads it back as needed, and a watcher hands pages back whenever the process grows past its budget. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

/* An arena of such memory, as are its children and temporaries. It is destroyed with `owner`. */
struct arena *paged_arena(struct arena *owner, const char *scratch_folder, uint64_t budget_bytes);
/* The same, but only for what is allocated once the whole process has grown to half of the budget. */
struct arena *overflowing_arena(struct arena *owner, const char *scratch_folder, uint64_t budget_bytes);
