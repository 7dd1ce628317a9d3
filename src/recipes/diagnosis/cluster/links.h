/* Links that take longer than their like for transfers of the same size, and operators that were executed again. */
#pragma once

#include "recipes/diagnosis/cluster/fault.h"

/* Returns the usual rates: TRANSFER_CLASS and the real `rate`, in ns a byte. */
struct table *links_judge(struct inquiry *inquiry);

/* The first round's "links" with `member` and `other`, the far end; only transfers that are large enough to compare. */
struct table *links_gather(struct cluster *cluster, const struct table *thresholds);
