/* The FRAMEWORK folder that torch_npu writes beside a PROF_ folder: operators, and the marks of its task queue. */
#pragma once

#include "profile/raw/model.h"

struct torch_range {
    int64_t start_ns, end_ns;
    uint32_t thread;
    int64_t sequence, forward_thread;                 /* of an operator */
    int64_t correlation;                              /* of a queue's entry */
    const struct text *name, *types, *shapes, *stack; /* the last three are lists, with semicolons */
};

/* By start. */
struct torch_ranges {
    struct torch_range *items;
    size_t count;
};

struct framework {
    int64_t pid;
    struct torch_ranges operators, enqueues, dequeues;
    struct table *steps; /* STEP_TIME */
};

/* `folder` is the *_ascend_pt. Without a FRAMEWORK in it, the lists are empty. NULL on failure. */
struct framework *framework_read(struct raw_capture *capture, const char *folder, struct error *error);
