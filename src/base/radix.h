/* One pass of a radix sort on 64-bit keys, for the sorts in this folder. */
#pragma once

#include <stdint.h>
#include <string.h>

#include "base/cpu.h"

enum { RADIX_BITS = 11, RADIX_DIGITS = 1 << RADIX_BITS };

static ALWAYS_INLINE size_t radix_digit(const char *item, uint64_t least, int shift)
{
    uint64_t key;
    memcpy(&key, item, sizeof key);
    return ((key - least) >> shift) % RADIX_DIGITS;
}

static inline void radix_counts_to_starts(uint32_t *counts, size_t digit_count)
{
    for (uint32_t digit = 0, total = 0; digit < digit_count; digit++) {
        total += counts[digit];
        counts[digit] = total - counts[digit];
    }
}

/* Copies items of `size` bytes, each starting with its key, in the stable order of one digit of key - least. */
static ALWAYS_INLINE void radix_pass(const void *source, void *target, size_t count, size_t size, uint64_t least,
                                     int shift)
{
    const char *from = source;
    char *to = target;
    uint32_t starts[RADIX_DIGITS] = {0};
    size_t places[LOAD_BATCH], batched = count - count % LOAD_BATCH;
    for (size_t at = 0; at < batched; at += LOAD_BATCH) {
        FOR_BATCH (i)
            places[i] = radix_digit(from + (at + i) * size, least, shift);
        LOADS_FIRST();
        FOR_BATCH (i)
            starts[places[i]]++;
    }
    for (size_t at = batched; at < count; at++)
        starts[radix_digit(from + at * size, least, shift)]++;
    radix_counts_to_starts(starts, RADIX_DIGITS);
    for (size_t at = 0; at < batched; at += LOAD_BATCH) {
        FOR_BATCH (i)
            places[i] = radix_digit(from + (at + i) * size, least, shift);
        LOADS_FIRST();
        FOR_BATCH (i)
            places[i] = starts[places[i]]++;
        LOADS_FIRST();
        FOR_BATCH (i)
            memcpy(to + places[i] * size, from + (at + i) * size, size);
    }
    for (size_t at = batched; at < count; at++)
        memcpy(to + starts[radix_digit(from + at * size, least, shift)]++ * size, from + at * size, size);
}
