/* A rank that has not been parsed, seen as the tables that parsing would give. */
#pragma once

#include "profile/location.h"
#include "profile/source.h"

/* The size of the slices in a rank's folder; 0 if the host has none. */
uint64_t raw_bytes_in(const char *folder);
/* NULL on failure. */
struct source *raw_source_open(struct reading *reading, const struct location *location, struct error *error);
