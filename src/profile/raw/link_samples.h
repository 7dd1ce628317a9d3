/* torch_npu's form of the communication matrix: for each step, kind of operator, group and link, the fastest operator,
 * the middle one, the three slowest, and the total. */
#pragma once

#include "base/table.h"

/* `links` has a row for each operator and link. */
struct table *sample_links(struct arena *arena, const struct table *links);
/* To four places, and 0 for a divisor of 0, as these tables have their ratios. */
double rounded_ratio(double dividend, double divisor);
