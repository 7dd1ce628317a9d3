/* Communication operators, put together from the small tasks that ran for them. */
#pragma once

#include "profile/raw/model.h"

/* Fills `operators` and `steps`. */
void operators_join(struct raw_capture *capture);

/* A run of RDMA payloads takes until the notification that follows it has been answered. */
struct rdma_run {
    size_t payload_count;
    size_t step_count; /* with those that confirm it; 0 if the plane ends too soon */
    double size_bytes, duration_ns;
};

/* `step` is a payload, and its plane ends before `end`. */
struct rdma_run rdma_run_at(const struct raw_capture *capture, const struct raw_step *step, const struct raw_step *end);
/* The first step after `step` that is of another plane, or `end`. */
const struct raw_step *plane_end(const struct raw_capture *capture, const struct raw_step *step,
                                 const struct raw_step *end);
/* The hash of the group that an operator's tasks name, or else its call; false if neither does. */
bool operator_group(const struct raw_capture *capture, const struct raw_operator *op, uint64_t *group);
