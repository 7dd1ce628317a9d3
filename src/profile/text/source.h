/* A rank's text profile, seen as the tables of its databases. */
#pragma once

#include "profile/source.h"
#include "profile/text/files.h"

/* Lists the rank's files, and reads none until a table is wanted. */
struct source *text_source_open(struct reading *reading, const struct location *location, struct error *error);
/* The same, for files that were found in another way. */
struct source *text_source_of_files(struct reading *reading, const struct location *location,
                                    const struct text_files *files);
