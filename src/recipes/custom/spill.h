/* A map's rows that do not fit in memory, in a scratch database. A query gets them in the same order as from memory,
 * so that its result does not depend on --memory. */
#pragma once

#include "recipes/custom/relation.h"
#include "recipes/result.h"

struct spill;

/* Starts zeroed. Its owner finalizes the statement, whose columns are the rowid and then the model's. */
struct spill_cursor {
    sqlite3_stmt *statement;
    struct access access;
    bool has_row;
};

/* Writes nothing until the rows are first read. The file has no name, so that nothing can be left behind. */
struct spill *spill_create(struct sandbox *sandbox, const struct result *rows, const struct table *model,
                           const char *scratch_folder);
/* These fail with the sandbox's error set. */
bool spill_start(struct spill *spill, struct spill_cursor *cursor, const struct access *access,
                 const struct value *keys);
bool spill_advance(struct spill *spill, struct spill_cursor *cursor);
