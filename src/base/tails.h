/* Names that differ only towards their ends, as those of collectives do, held as a text that many share and an integer.
 * They take a quarter of the room in a partial, and group several times as fast. */
#pragma once

#include "base/table.h"

/* Adds `stem` and `tail`, which are both equal exactly where the names are. The names must not be null. */
void tails_split(struct table *table, const char *name);
/* Adds the column `name`, from those two. */
void tails_join(struct table *table, const char *name);
