/* The aggregates that SQLite lacks: median, quantile, stddev, interval_union and interval_overlap. They are exact, and
 * do not depend on the order of the rows. */
#pragma once

#include "recipes/custom/sandbox.h"

void functions_register(struct sandbox *sandbox);
