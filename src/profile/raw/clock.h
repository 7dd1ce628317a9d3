/* A hardware counter's readings as nanoseconds since 1970, in exact integer arithmetic. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Times are kept between 0 and this, so that no difference or sum of two overflows. */
#define LATEST_NS (INT64_MAX / 2)

struct raw_clock {
    uint64_t reference_count;
    int64_t reference_ns;
    uint64_t ns, counts; /* so many nanoseconds pass in so many counts; a reduced fraction */
};

/* Sets the rate from a decimal number of MHz, such as "49.999001". False unless it is from 0.001 to 1,000,000. */
bool raw_clock_set_mhz(struct raw_clock *clock, const char *mhz);
/* Rounded down, on both sides of the reference. */
int64_t raw_clock_ns(const struct raw_clock *clock, uint64_t count);
/* The time from one reading to a later one, with its fraction of a nanosecond. */
double raw_clock_span_ns(const struct raw_clock *clock, uint64_t first, uint64_t last);
