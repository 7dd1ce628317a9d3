/* Medians of reals that are one of the values, and not a mean of two. */
#pragma once

#include <stddef.h>

/* Both skip NaN, give NaN for nothing, and reorder the values. */
double lower_median(double *values, size_t count);
double upper_median(double *values, size_t count);
