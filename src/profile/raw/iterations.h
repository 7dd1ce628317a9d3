/* The step trace: the points that a graph passes in each run, put together into iterations. */
#pragma once

#include "profile/raw/model.h"

enum trace_tag {
    TAG_MODEL_START = 0,
    TAG_MODEL_END = 1,
    TAG_FORWARD_START = 2,
    TAG_BACKWARD_END = 3,
    TAG_ITERATION_END = 4,
    TAG_MARK = 11, /* this and the next are mstx, and no part of the step trace */
    TAG_RANGE = 12,
    TAG_FIRST_REDUCE = 10000, /* from here on, an even tag starts something, and the next ends it */
    TAG_FIRST_FETCH = 20000,
    TAG_STEP_START = 60000, /* of a step that the application marked */
    TAG_STEP_END = 60001,
};

struct trace_point {
    uint64_t place; /* for sorting */
    uint64_t time;  /* in the device's counts */
    uint32_t model, index;
    uint16_t stream, task, tag;
};

/* Reorders the points. The result is in `arena`. */
struct step_trace iterations_find(struct arena *arena, const struct raw_setup *setup, struct trace_point *points,
                                  size_t count);
