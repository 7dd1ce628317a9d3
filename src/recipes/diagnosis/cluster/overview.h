/* The figures behind the findings: each rank, each of its steps, and its waiting in each group. */
#pragma once

#include "recipes/diagnosis/cluster/fault.h"
#include "recipes/diagnosis/cluster/waits.h"

extern const struct result_spec OVERVIEW_RANKS, OVERVIEW_STEPS, OVERVIEW_WAITS, OVERVIEW_BLAMES;

/* After the waits have been followed. */
void overview_publish(struct inquiry *inquiry, const struct waits *waits);
