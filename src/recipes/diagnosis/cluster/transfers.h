/* What one rank's communication operators moved over each link. */
#pragma once

#include "recipes/diagnosis/cluster/activity.h"

/* Optional. Without it, the profiler's link matrix is shared out over the operators. */
extern const struct need TRANSFER_TASKS;

/* Transfers that agree in these should take the same time a byte. */
#define TRANSFER_CLASS "kind, task, link, size"

struct transfers {
    /* op (a row of the operators), peer (its place in the group), bytes, ns, and TRANSFER_CLASS: the operator's kind,
     * the task's and the link's, as text, and the size in quarter octaves. In the order of `op` and `peer`. */
    struct table *rows;
    int64_t *longest_wait_ns; /* for each operator; null if unknown */
    int64_t *place, *size;    /* for each slot: this rank's place in the group, and the group's least size; or null */
};

bool transfers_read(struct mapper *mapper, const struct activity *activity, struct transfers *transfers);
/* For each operator, the time on its busiest link, when each transfer takes `ns`. */
int64_t *transfers_busiest(struct arena *arena, const struct table *rows, const int64_t *ns, size_t operator_count);
