/* Changing an output folder all at once, one run at a time.
 *
 * New files are written under a hidden folder. Renaming that folder commits them; they are then moved into place one
 * by one, and the next run finishes the moves if this one is killed among them. If a move fails, those before it are
 * undone. Other files are left alone. */
#pragma once

#include "base/arena.h"

struct staging;

/* Whether `folder` could be created or written to, so that a long run does not fail at its end. */
bool staging_check(struct arena *arena, const char *folder, struct error *error);
/* Creates the folder and waits for its lock. NULL on failure. Must be followed by staging_end. */
struct staging *staging_begin(struct arena *arena, const char *folder, struct error *error);
/* Where to write what will become FOLDER/name. The caller syncs the file. NULL on failure. */
const char *staging_path(struct staging *staging, const char *name, struct error *error);
/* Has the commit delete FOLDER/name, before it moves anything. */
void staging_remove(struct staging *staging, const char *name);
bool staging_commit(struct staging *staging, struct error *error);
/* Discards what was not committed, and unlocks. */
void staging_end(struct staging *staging);
