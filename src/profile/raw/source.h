/* A rank that has not been parsed, seen as the tables that parsing would give. */
#pragma once

#include "profile/location.h"
#include "profile/source.h"

/* Whether the rank's folder has slices of the host's records. */
bool raw_is_present(const struct location *location);
/* NULL on failure. */
struct source *raw_source_open(struct reading *reading, const struct location *location, struct error *error);
