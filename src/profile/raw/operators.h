/* Communication operators, put together from the small tasks that ran for them. */
#pragma once

#include "profile/raw/model.h"

/* Fills `operators` and `steps`. */
void operators_join(struct raw_capture *capture);
/* Puts `steps` in their order, ties them to their operators, and works out their bandwidths. */
void operators_arrange(struct raw_capture *capture);
/* An operator lasts from the first task on its main stream to the last. */
void operator_stretch(const struct raw_capture *capture, struct raw_operator *op, const struct raw_task *task);
/* NAME_GROUP_SEQUENCE_RUN: the last three digits of the group's hash, how many of the group's calls came before, and
 * the run of this call, from 1. `group` may be NULL, and `run` is from 0. */
name_id operator_name(struct raw_capture *capture, name_id name, const uint64_t *group, int64_t sequence, size_t run);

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
