/* Exporting one PROF_ folder: what `msprof --export` writes, under the same names. */
#pragma once

#include "profile/reading.h"

enum export_type { WRITE_DATABASE = 1 << 0, WRITE_TIMELINE = 1 << 1, WRITE_SUMMARY = 1 << 2 };

struct export_request {
    const char *capture, *output; /* folders */
    unsigned types;
    const char *stamp;     /* for the files' names: YYYYMMDDhhmmss */
    uint64_t memory_bytes; /* for the whole process */
    bool is_paged;         /* it does not fit in its share of that */
};

/* About how much memory the export of this folder takes. */
uint64_t export_memory_bytes(const char *capture);
/* The files appear together or not at all, and replace earlier ones of their kinds. Threads, scratch folder and notes
 * are those of `reading`. */
bool export_capture(const struct export_request *request, struct reading *reading, size_t *file_count,
                    struct error *error);
