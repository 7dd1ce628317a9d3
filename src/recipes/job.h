/* What every map and reduce of a run may know about it. */
#pragma once

#include <stdint.h>

enum { EVERY_STEP = -1 };

/* --export_type, as bits. With no such flag, a run has all three. */
enum { EXPORT_DATABASE = 1, EXPORT_CSV = 2, EXPORT_NOTEBOOK = 4 };

struct job {
    const char *root;           /* the folder that was searched */
    const char *results_folder; /* cluster_analysis_output */
    int64_t step_id;
    unsigned exports;
    const char *archives; /* if `root` is an unpacked copy: the path, size and time of each archive. Else NULL */
};
