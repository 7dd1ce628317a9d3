/* Graphs that were captured from streams, as with aclmdlRICaptureBegin. Their tasks are recorded outside any node, and
 * so have records of their own for their model and their kernel. */
#pragma once

#include "profile/raw/tracks.h"

/* Where the fields of a kernel's record are, from its body. Its tensors are as in a node's record. */
enum { CAPTURED_CORE_TYPE = 16, CAPTURED_BLOCKS = 20, CAPTURED_NAME = 24, CAPTURED_OP_TYPE = 32 };
enum { CAPTURED_ATTRIBUTES = 40, CAPTURED_FLAGS = 56, CAPTURED_TENSORS = 64 };

/* From this time on, a stream of the graph stands in for the one that was captured. */
struct captured_stream {
    uint64_t time;
    uint16_t device, stream, original, model;
    uint32_t next; /* of the same stream */
    int32_t batch; /* of the first task since; -1 before that */
};

struct captured_kernel {
    const struct text *body; /* it ends with its last tensor */
    bool is_aging;
};

struct captured {
    ROWS_OF(struct captured_stream, streams); /* by time */
    ROWS_OF(struct captured_kernel, kernels);
    struct keymap current_of_stream, kernel_of_task;
};

bool captured_read(struct arena *arena, const struct slices *host, struct reading *reading, struct captured *captured,
                   struct error *error);
/* UINT32_MAX for none. Tracks must come in order of time. */
uint32_t captured_model(struct captured *captured, const struct track *track);
/* NULL if there is no record of it. */
const struct captured_kernel *captured_kernel(const struct captured *captured, const struct track *track,
                                              uint32_t model);
