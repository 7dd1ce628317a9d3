/* Exporting PROF_ folders: what `msprof --export` writes, under the same names. */
#pragma once

#include "profile/reading.h"

enum export_type { WRITE_DATABASE = 1 << 0, WRITE_TIMELINE = 1 << 1, WRITE_SUMMARY = 1 << 2 };

struct export_request {
    unsigned types;
    const char *stamp; /* for the files' names: YYYYMMDDhhmmss */
    size_t threads;    /* these two are for all folders together */
    uint64_t memory_bytes;
    const char *scratch_folder;
};

struct export_folder {
    const char *capture, *output;
    struct reading reading; /* the caller gives it an arena of its own, for the notes and the failure */
    size_t file_count;
    const struct error *failure; /* a folder that has one already is passed over */
};

/* A folder's files appear together or not at all, and replace earlier ones of their kinds. */
void export_folders(const struct export_request *request, struct export_folder *folders, size_t count);
