/* Adding up a rank's operators, for the rows and the JSON entries that are named Total Op Info. */
#pragma once

#include "base/table.h"

/* One of those in base/number.h. The peer rounds its tables as NumPy does, and its JSON as Python does. */
typedef double rounding(double value, int places);

/* Adds a real column: one column over another, to four places, and 0 where the divisor is. */
void add_quotient(struct table *table, const char *name, const char *dividend, const char *divisor, rounding *round);
/* The keys, the sums of the five times, and the two ratios. */
struct table *time_totals(struct arena *arena, const struct table *times, const char *keys, rounding *round);
/* A row for each of the keys, band_type and package_size, with its count and total_duration. The transit_size,
 * transit_time and bandwidth are those of the whole transport. */
struct table *band_totals(struct arena *arena, const struct table *bands, const char *keys, rounding *round);
