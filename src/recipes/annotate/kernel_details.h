/* A rank's kernels and collectives, with all that is known of each, as the peer's export_summary lists them. */
#pragma once

#include "recipes/mapper.h"
#include "recipes/result.h"

struct kernel_details {
    struct result details; /* for CSV: the peer's columns, with times in microseconds. Unusable if there are no rows */
    const struct table *waits; /* for the same rows: device_id, start_ns, duration_ns and wait_ns */
};

extern const struct need DETAILED_TASKS;

/* The round must have DETAILED_TASKS among its needs. */
bool kernel_details_read(struct mapper *mapper, struct kernel_details *result);
