/* The strings that a rank's ids stand for: STRING_IDS, or one of the ENUM_ tables. */
#pragma once

#include "profile/db/database.h"

struct dictionary;

/* From the columns `id` and `text_column`. NULL on failure. */
struct dictionary *dictionary_open(struct arena *arena, struct database *database, const char *table,
                                   const char *text_column, struct error *error);
/* Turns a column of ids into one of texts. An unknown id becomes null. Follow with database_end_reading. */
bool dictionary_resolve(struct dictionary *dictionary, struct column *column, size_t row_count, struct error *error);
