/* The server's private folder, for uploads and reports. */
#pragma once

#include "base/arena.h"

/* Made in `scratch_folder`, and removed with the arena. Those that killed servers left there are removed too. */
const char *workspace_create(struct arena *arena, const char *scratch_folder, struct error *error);
