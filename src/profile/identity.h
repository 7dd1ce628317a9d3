/* What a rank's own tables say about who it is, and about its job. Unreadable or silent ranks say nothing. */
#pragma once

#include "profile/location.h"

/* Fills in the host and the device, and the rank id if the tables have one. */
void identity_complete(struct arena *arena, struct location *location, const char *scratch_folder);
/* Fills in `devices`. */
void identity_devices(struct arena *arena, struct location *location, const char *scratch_folder);
/* How many ranks the job had, at least: from its metadata, or else from the ranks that it talked to. 0 if unknown. */
int64_t identity_world_size(const struct location *location, const char *scratch_folder);
