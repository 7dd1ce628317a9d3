/* The small JSON files in which a profiler says what it ran on: profiler_info.json and info.json. */
#pragma once

#include <jansson.h>

#include "base/error.h"

/* The caller drops the reference. NULL on failure. */
json_t *info_file_load(const char *path, struct error *error);
