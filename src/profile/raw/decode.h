/* Opening a PROF_ folder, and decoding as much of it as is needed. */
#pragma once

#include "profile/raw/model.h"

/* Each brings what it depends on. */
enum raw_part {
    RAW_APIS = 1 << 0,
    RAW_TASKS = 1 << 1, /* with launches, kernels and communication */
    RAW_COUNTERS = 1 << 2,
    RAW_MARKS = 1 << 3,
    RAW_FREQUENCIES = 1 << 4,
    RAW_OVERLAPS = 1 << 5,
    RAW_EVERYTHING = (1 << 6) - 1
};

/* `folder` itself if it is a PROF_ folder, or else the one in it, as in *_ascend_pt. NULL on failure. */
const char *raw_folder_in(struct arena *arena, const char *folder, struct error *error);
/* Reads the small files, and lists the slices. It lives in `arena`, and reports to `reading`. NULL on failure. */
struct raw_capture *raw_open(struct arena *arena, struct reading *reading, const char *path, struct error *error);

/* Decodes the `parts` that are not yet. After a failure, the capture is of no further use. */
bool raw_decode(struct raw_capture *capture, unsigned parts, struct error *error);
