/* From the ranks' usage to findings: one for each bottleneck in each phase, with the ranks that have it. */
#pragma once

#include "recipes/diagnosis/finding.h"

/* `usage` is as usage_table makes it. Returns Rank, Scope, Bottleneck, Detail and the four scores of each row. */
struct table *bottlenecks_conclude(struct findings *findings, const struct table *usage);
