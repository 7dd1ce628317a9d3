/* Filling a table that libsqlite3 has just created, page by page. No connection may have the file open meanwhile. */
#pragma once

#include "base/table.h"

struct filler;

/* Whether libsqlite3 would store such cells as they are, in columns that are declared as these say. */
bool filler_takes(const struct table *model);
/* `root` is the table's first page. NULL if the file is not of the kind that we lay out, or has free pages that
 * libsqlite3 should use up, or cannot be opened. The file is closed with the arena. */
struct filler *filler_open(struct arena *arena, const char *path, uint32_t root, const struct table *model);
/* These two are false, with errno set, once a write has failed. */
bool filler_add(struct filler *filler, const struct table *rows);
bool filler_finish(struct filler *filler);
