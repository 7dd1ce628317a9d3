/* A rank that has not been parsed, seen as the tables that parsing would give. */
#pragma once

#include "profile/location.h"
#include "profile/source.h"

/* The size of the slices in a rank's folder, or else of msprof's intermediate databases; 0 if the host has none. */
uint64_t raw_bytes_in(const char *folder);
/* Where the location lists devices, the tasks of any other are left out. NULL on failure. */
struct source *raw_source_open(struct reading *reading, const struct location *location, struct error *error);
/* Names columns that will be read. A source that is told of any skips the records which none of them needs. */
void raw_source_expect(struct source *source, const char *name, const struct field *fields, size_t count);
