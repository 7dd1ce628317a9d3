/* Searching integers that are in ascending order. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* How many of the values are at most `limit`, which is also the place of the first one above it. */
static inline size_t ints_count_at_most(const int64_t *values, size_t count, int64_t limit)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (values[middle] <= limit)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}
