/* A rank that has not been parsed, seen as the tables that parsing would give. */
#pragma once

#include "profile/location.h"
#include "profile/source.h"

/* NULL on failure. */
struct source *raw_source_open(struct reading *reading, const struct location *location, struct error *error);
