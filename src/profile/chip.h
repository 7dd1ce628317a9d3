/* What a rank's chip can do, which only the collector's PROF_ folder records. */
#pragma once

#include "profile/location.h"

struct chip {
    double cube_cores, frequency_mhz;
};

/* The first device_N/info.json.N in or just below the rank's folder; NULL if there is none. */
const char *chip_file(struct arena *arena, const struct location *location);
/* From that file. Its absence is of kind ERROR_LACKING. */
bool chip_read(struct arena *arena, const struct location *location, struct chip *chip, struct error *error);
