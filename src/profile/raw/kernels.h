/* Describing a kernel, from its node's records or, failing those, from its task's. */
#pragma once

#include "base/buffer.h"
#include "profile/raw/details.h"
#include "profile/raw/kfc_records.h"

/* The records of one node: the last of each kind, and NULL where there is none. */
struct node_details {
    uint32_t api;
    const struct detail *node, *attributes, *tensors, *contexts;
    uint64_t name; /* from the first of them */
};

struct kernel_maker {
    struct raw_capture *capture;
    const struct details *details;
    struct memo kernels, tensor_lists;
    name_id (*tensor_names)[TENSOR_FIELDS]; /* for each of `tensor_lists` */
    struct buffer list;
    name_id states[2], answers[2];
};

struct kernel_maker kernel_maker_create(struct arena *scratch, struct raw_capture *capture,
                                        const struct details *details);
/* `known` holds the kernels so far, as each is kept once. */
uint32_t kernel_add(struct raw_capture *capture, struct memo *known, struct raw_kernel kernel, uint16_t stream);
struct node_details node_details_of(const struct details *details, uint32_t api);

/* These return the kernel's number, or NO_ROW where msprof would describe none. `hccl` is the HCCL call that the task
 * lies in, or NO_ROW. */
uint32_t kernel_of_node(struct kernel_maker *maker, const struct node_details *node, const struct track *track,
                        const struct text *task_type, uint32_t hccl);
/* `captured` may be NULL. */
uint32_t kernel_of_track(struct kernel_maker *maker, const struct track *track, const struct text *task_type,
                         const struct captured_kernel *captured);
