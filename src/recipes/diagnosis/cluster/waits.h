/* Splitting the time in communication into waiting and transfer, and following the waiting back to who caused it. */
#pragma once

#include "recipes/diagnosis/cluster/order.h"

struct waits {
    double total_ns, absent_ns; /* over all members; the second is for ranks that were not profiled */
    struct lateness *lateness;  /* for each slot */
};

/* Start with zeroed `waits`. Adds to the slots' sums and the members' `blamed_ns`. */
void waits_follow(struct cluster *cluster, const struct window *window, struct order order, struct waits *waits);
