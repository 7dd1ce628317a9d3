/* A database for a raw rank, with the tables that the modes see in it, for those modes that add to a database. */
#pragma once

#include "profile/rank.h"

/* Where the profiler's own parser would put it. */
const char *rank_database_path(struct arena *arena, const struct location *location);
/* Creates the file `path`. Messages call it `shown_path`. */
bool rank_database_write(struct arena *arena, struct rank *rank, const char *path, const char *shown_path,
                         struct error *error);
