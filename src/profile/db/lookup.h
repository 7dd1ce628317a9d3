/* Fetching single texts from a table by rowid. A mode uses few of a rank's strings, so only the pages that hold those
 * are read, and only those strings are decoded. */
#pragma once

#include "base/text.h"
#include "profile/db/pages.h"

struct lookup;

/* `column` is the place of the texts in the table's schema. NULL on failure. */
struct lookup *lookup_open(struct arena *arena, struct pages *pages, uint32_t root, size_t column, struct error *error);
/* The same pointer every time; null if there is no such row. False if the table is damaged. */
bool lookup_text(struct lookup *lookup, int64_t rowid, const struct text **text, struct error *error);
