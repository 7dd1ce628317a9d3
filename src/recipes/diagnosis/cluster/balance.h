/* What the steps' totals alone can tell: idle ranks, unequal pipeline stages, and ranks that are simply late. */
#pragma once

#include "recipes/diagnosis/cluster/fault.h"

/* The mean computing of the step's peers, as it would be with no slow device among them. */
double balance_mean_work_ns(const struct cluster *cluster, const struct step *step);

/* After the steps' `speed` is known. Returns, for each step, whether it is or has a peer that is nearly idle. */
const bool *balance_find_idle(struct inquiry *inquiry);
/* Looks at the steps for which kernels gave no answer. */
void balance_find_late(struct inquiry *inquiry, const bool *is_explained);
void balance_find_stages(struct inquiry *inquiry);

/* For each member, the share of its computing that goes when the work is spread evenly: over the stages for
 * FAULT_STAGES, and within each stage for FAULT_IDLE_RANK. */
double *balance_cuts(const struct cluster *cluster, enum fault_kind kind);
