/* A capture whose slices were deleted, read from the intermediate databases that msprof left in its `sqlite` folders.
 * They hold the records after the host's joins, so they fill the same model and share the joins that come later. */
#pragma once

#include "profile/raw/model.h"

/* The size of the databases in FOLDER/sqlite, where FOLDER is that of the host or of a device. */
uint64_t stored_bytes_in(struct arena *arena, const char *folder);
/* Fills every part at once. */
bool stored_decode(struct raw_capture *capture, struct error *error);
