/* The list of what we put in a run's folder, so that retention deletes that and nothing else. */
#pragma once

#include "base/arena.h"

/* Lists all that the folder holds now. */
bool manifest_write(struct arena *arena, const char *folder, struct error *error);
/* Deletes what is listed, then the folders that are empty. It follows no link, and can be repeated after a kill. */
bool manifest_delete(struct arena *arena, const char *folder, struct error *error);
