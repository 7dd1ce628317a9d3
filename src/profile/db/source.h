/* A rank's database as a source: it knows which columns are ids of strings, and how the schema has drifted. */
#pragma once

#include "profile/source.h"

/* NULL on failure. */
struct source *database_source_open(struct reading *reading, const char *path, struct error *error);
