/* Whether a page of a table hangs together, by the rules of SQLite's integrity check: its cells and its free space fill
 * it with no byte used twice, and its keys ascend. Reading alone would take a lowered count of cells for fewer rows. */
#pragma once

#include "profile/db/btree.h"

bool interior_check(const struct pages *pages, const struct btree_page *page, struct error *error);
/* `page` is the leaf at `index` of all the table's leaves. Its rowids must also lie where its parents say.
 * `is_snug` says that the caller has seen each cell, whole and with a greater rowid, end where the one before starts,
 * and the first at the end of the page. */
bool leaf_check(const struct pages *pages, const struct btree_page *page, bool is_snug, const struct leaves *all,
                size_t index, struct error *error);
