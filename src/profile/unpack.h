/* Unpacking one archive, which may hold anything, into a folder of our own. */
#pragma once

#include "base/file.h"

/* By its name: .zip, .tar, or a compressed .tar. */
bool path_is_archive(const char *path);
/* Writes only regular files, and only below `folder`. Symbolic links and devices are left out, and counted. */
bool archive_unpack(struct arena *arena, const char *path, const char *folder, size_t *left_out, struct error *error);
