/* Why a rank computes for longer than its peers: slower kernels, a lower frequency, or more work. */
#pragma once

#include "recipes/diagnosis/cluster/fault.h"

/* The ranks whose kernels the second round fetches. */
struct lineup {
    bool *is_suspect;   /* for each of the cluster's steps */
    size_t *suspects;   /* members */
    size_t *references; /* members that look healthy: a few of each suspect's stage, and one of each other */
    size_t suspect_count, reference_count;
    size_t passed_over; /* suspects beyond the limit */
};

struct lineup kernels_choose(struct inquiry *inquiry);
/* Emits "kernels": a row for each step, name and shapes. */
bool kernels_map(struct mapper *mapper, const struct activity *activity);
void kernels_judge(struct inquiry *inquiry, const struct lineup *lineup, const struct reducer *reducer);
