/* A GPU profile, as `nsys export --type sqlite` writes it. */
#pragma once

#include "base/table.h"

struct nsight {
    struct table *ranges;  /* NVTX push and pop: thread, startNs, endNs, name */
    struct table *kernels; /* thread, launchNs (on the host), device, durationNs, kernel */
};

/* Errors name the file. */
bool nsight_read(struct arena *arena, const char *path, const char *scratch_folder, struct nsight *profile,
                 struct error *error);
