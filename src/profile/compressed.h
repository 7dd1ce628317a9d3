/* The bytes inside a gzip, zstd, xz or bzip2 file. Their checksum comes last, so only a reader that goes on to the end
 * learns of damage. Errors do not name the file. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

struct compressed;

/* `*stream` is NULL if the file is in none of those formats. It is closed with the arena. */
bool compressed_open(struct arena *arena, const char *path, struct compressed **stream, struct error *error);
/* How many bytes it gave: 0 at the end, and -1 on failure. */
int64_t compressed_read(struct compressed *self, void *buffer, size_t size, struct error *error);
