/* --baseline: what changed since an earlier capture, by rank, operator and link. */
#pragma once

#include "recipes/diagnosis/cluster/fault.h"

/* Runs the first round on the newest capture in `path`, in this process. NULL, with the reducer's error set, on
 * failure. */
struct cluster *baseline_read(struct reducer *reducer, const struct round *survey, const char *path);
/* Adds a finding if the step has become longer. Returns the changes, greatest first within each `Kind`. */
struct table *baseline_compare(struct inquiry *inquiry, struct cluster *earlier);
