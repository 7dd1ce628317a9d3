/* The sort behind every quantile. Durations span few bits, so it is a radix sort on their distances from the least. */
#include "base/radix.h"
#include "base/sort.h"

enum { FEW_VALUES = 24 };

static void insertion_sort(int64_t *values, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        int64_t value = values[i];
        size_t place = i;
        for (; place && values[place - 1] > value; place--)
            values[place] = values[place - 1];
        values[place] = value;
    }
}

VECTORISED struct int_range ints_range(const int64_t *values, size_t count)
{
    enum { LANES = 16 }; /* several vectors, since each comparison must wait for the last in its lane */
    int64_t least[LANES], greatest[LANES];
    struct int_range range = {INT64_MAX, INT64_MIN};
    size_t at = 0;
    if (count >= 4 * (size_t)LANES) {
        memcpy(least, values, sizeof least);
        memcpy(greatest, values, sizeof greatest);
        for (; at + LANES <= count; at += LANES) {
#pragma GCC unroll 1
            for (size_t i = 0; i < LANES; i++) {
                least[i] = MIN_OF(least[i], values[at + i]);
                greatest[i] = MAX_OF(greatest[i], values[at + i]);
            }
        }
        for (size_t i = 0; i < LANES; i++)
            range = (struct int_range){MIN_OF(range.least, least[i]), MAX_OF(range.greatest, greatest[i])};
    }
    for (; at < count; at++)
        range = (struct int_range){MIN_OF(range.least, values[at]), MAX_OF(range.greatest, values[at])};
    return range;
}

static ALWAYS_INLINE void count_digits(const uint32_t *values, size_t count, uint32_t least, int shift, uint32_t mask,
                                       uint32_t *counts)
{
    size_t at = 0;
    for (uint32_t digits[LOAD_BATCH]; at + LOAD_BATCH <= count; at += LOAD_BATCH) {
        FOR_BATCH (i)
            digits[i] = (values[at + i] - least) >> shift & mask;
        LOADS_FIRST();
        FOR_BATCH (i)
            counts[digits[i]]++;
    }
    for (; at < count; at++)
        counts[(values[at] - least) >> shift & mask]++;
}

/* When most possible values occur, counting them is one pass instead of four. */
static ALWAYS_INLINE void counting_sort(struct arena *arena, const uint32_t *values, size_t count, uint32_t least,
                                        size_t span, int64_t base, int64_t *sorted)
{
    enum { AHEAD = 4 };
    uint32_t *counts = ARENA_ZEROS(arena, uint32_t, span + AHEAD);
    count_digits(values, count, least, 0, UINT32_MAX, counts);
    /* Each value is stored once, where it starts; a running maximum then fills in its repeats. */
    uint32_t *starting = ARENA_ZEROS(arena, uint32_t, count + 1);
    for (uint32_t offset = 0, at = 0, repeats[AHEAD]; offset < span; offset += AHEAD) {
        for (size_t i = 0; i < AHEAD; i++)
            repeats[i] = counts[offset + i];
        LOADS_FIRST();
        for (uint32_t i = 0; i < AHEAD; at += repeats[i++])
            starting[at] = offset + i;
    }
    uint32_t offset = 0;
    for (size_t at = 0; at < count; at++) {
        offset = MAX_OF(offset, starting[at]);
        sorted[at] = base + least + offset;
    }
}

static ALWAYS_INLINE void move_by_digit(const uint32_t *from, uint32_t *to, size_t count, uint32_t least, int shift,
                                        uint32_t mask, uint32_t *starts)
{
    size_t at = 0;
    for (uint32_t places[LOAD_BATCH]; at + LOAD_BATCH <= count; at += LOAD_BATCH) {
        FOR_BATCH (i)
            places[i] = (from[at + i] - least) >> shift & mask;
        LOADS_FIRST();
        FOR_BATCH (i)
            places[i] = starts[places[i]]++;
        LOADS_FIRST();
        FOR_BATCH (i)
            to[places[i]] = from[at + i];
    }
    for (; at < count; at++)
        to[starts[(from[at] - least) >> shift & mask]++] = from[at];
}

static ALWAYS_INLINE const uint32_t *radix_sort(struct arena *arena, uint32_t *from, size_t count, uint32_t least,
                                                int bits)
{
    int widest = MIN_OF(64 - __builtin_clzll(count), (int)RADIX_BITS);
    int passes = (bits + widest - 1) / widest, width = (bits + passes - 1) / passes;
    uint32_t starts[RADIX_DIGITS], mask = (1U << width) - 1, *to = ARENA_ARRAY(arena, uint32_t, count);
    for (int shift = 0; shift < bits; shift += width) {
        memset(starts, 0, (mask + 1) * sizeof *starts);
        count_digits(from, count, least, shift, mask, starts);
        radix_counts_to_starts(starts, mask + 1);
        move_by_digit(from, to, count, least, shift, mask, starts);
        uint32_t *sorted = to;
        to = from;
        from = sorted;
    }
    return from;
}

VECTORISED void sort_offsets(struct arena *arena, uint32_t *offsets, size_t count, int64_t base, int64_t *sorted)
{
    uint32_t least = UINT32_MAX, greatest = 0;
    for (size_t i = 0; i < count; i++) {
        least = MIN_OF(least, offsets[i]);
        greatest = MAX_OF(greatest, offsets[i]);
    }
    struct arena_mark mark = arena_mark(arena);
    if (count > FEW_VALUES && greatest - least < 4 * count) {
        counting_sort(arena, offsets, count, least, (size_t)(greatest - least) + 1, base, sorted);
    } else {
        const uint32_t *from = count > FEW_VALUES
                                   ? radix_sort(arena, offsets, count, least, 32 - __builtin_clz(greatest - least))
                                   : offsets;
        for (size_t i = 0; i < count; i++)
            sorted[i] = base + from[i];
        if (count <= FEW_VALUES)
            insertion_sort(sorted, count);
    }
    arena_rewind(arena, mark);
}

/* For values that span over 32 bits. */
static void sort_wide(struct arena *arena, int64_t *values, size_t count, uint64_t least, uint64_t range)
{
    uint64_t *from = (uint64_t *)values, *to = ARENA_ARRAY(arena, uint64_t, count);
    for (int shift = 0; shift < 64 && range >> shift; shift += RADIX_BITS) {
        radix_pass(from, to, count, sizeof *from, least, shift);
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != (uint64_t *)values)
        memcpy(values, from, count * sizeof *values);
}

void sort_ints(struct arena *arena, int64_t *values, size_t count)
{
    size_t in_order = 1;
    while (in_order < count && values[in_order - 1] <= values[in_order])
        in_order++;
    if (in_order >= count)
        return;
    struct int_range range = ints_range(values, count);
    if (count <= (int_range_is_narrow(range) ? FEW_VALUES : 8 * FEW_VALUES)) {
        insertion_sort(values, count);
        return;
    }
    struct arena_mark mark = arena_mark(arena);
    if (int_range_is_narrow(range)) {
        uint32_t *offsets = ARENA_ARRAY(arena, uint32_t, count);
        for (size_t i = 0; i < count; i++)
            offsets[i] = (uint32_t)(values[i] - range.least);
        sort_offsets(arena, offsets, count, range.least, values);
    } else {
        sort_wide(arena, values, count, (uint64_t)range.least, (uint64_t)range.greatest - (uint64_t)range.least);
    }
    arena_rewind(arena, mark);
}
