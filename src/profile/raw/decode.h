/* Opening a PROF_ folder, and the parts that it can be decoded in: see stages.h. */
#pragma once

#include "profile/raw/model.h"

/* Each brings what it depends on. */
enum raw_part {
    RAW_APIS = 1 << 0,
    RAW_RUNS = 1 << 1,      /* the tasks, with their launches and kernels */
    RAW_SHAPES = 1 << 2,    /* the kernels' tensors and attributes; only together with RAW_RUNS, never after it */
    RAW_OPERATORS = 1 << 3, /* of communication, and their steps */
    RAW_TASKS = RAW_RUNS | RAW_SHAPES | RAW_OPERATORS,
    RAW_COUNTERS = 1 << 4,
    RAW_MARKS = 1 << 5,
    RAW_FREQUENCIES = 1 << 6,
    RAW_OVERLAPS = 1 << 7,
    RAW_SAMPLES = 1 << 8,
    RAW_EVERYTHING = (1 << 9) - 1
};

/* `folder` itself if it is a PROF_ folder, or else the one in it, as in *_ascend_pt. NULL on failure. */
const char *raw_folder_in(struct arena *arena, const char *folder, struct error *error);
/* Reads the small files, and lists the slices. It lives in `arena`, and reports to `reading`. NULL on failure. */
struct raw_capture *raw_open(struct arena *arena, struct reading *reading, const char *path, struct error *error);
/* Of its slices. */
uint64_t raw_size_bytes(const struct raw_capture *capture);

/* Decoding takes at most about this much memory for each byte of the slices. */
enum { RAW_MEMORY_A_BYTE = 2 };
