/* Decimal text to a whole number of small units, exactly: a double cannot hold a timestamp to the nanosecond. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The number times 10^places, rounded half away from zero: "1.5" and 3 give 1500. It may have a sign and an exponent.
 * False if the text is anything else, or the result does not fit. */
bool decimal_parse(const char *chars, size_t size, int places, int64_t *value);
