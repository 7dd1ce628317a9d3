/* A mean step by rank, operator and link: what two captures are compared by. */
#pragma once

#include "recipes/diagnosis/cluster/fault.h"

extern const struct result_spec BREAKDOWN;

/* `Kind` (rank, operator or link), `Name`, `Rank`, and the reals `ns` and, for a link, `bytes`. */
struct table *breakdown_of(struct cluster *cluster, const struct table *thresholds);
/* For --breakdown: that table, and the figure group_size for each of the groups' roles. */
void breakdown_publish(struct inquiry *inquiry);
