/* Changing a rank's database, which others may have open: in one transaction, with libsqlite3's journal and locks. */
#pragma once

#include "recipes/edit.h"

/* Makes every edit other than EDIT_CSV, or none. Messages call the file `shown_path`. */
bool amend_database(struct arena *arena, const char *path, const char *shown_path, const struct edits *edits,
                    struct error *error);
