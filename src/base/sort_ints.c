/* The sort behind every quantile. Durations span few bits, so it is a radix sort on the distance from the least. */
#include "base/cpu.h"
#include "base/sort.h"

enum { FEW_VALUES = 32, MOST_DIGIT_BITS = 11, MOST_DIGITS = 1 << MOST_DIGIT_BITS };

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

VECTORISED static void find_range(const int64_t *values, size_t count, int64_t *least, int64_t *greatest)
{
    int64_t low = INT64_MAX, high = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        low = MIN_OF(low, values[i]);
        high = MAX_OF(high, values[i]);
    }
    *least = low;
    *greatest = high;
}

/* When most possible values occur, counting them is one pass instead of two. */
static void counting_sort(struct arena *arena, int64_t *values, size_t count, int64_t least, size_t span)
{
    enum { AHEAD = 4 };
    uint32_t *counts = ARENA_ZEROS(arena, uint32_t, span);
    for (size_t i = 0; i < count; i++)
        counts[values[i] - least]++;
    size_t at = 0, offset = 0;
    for (; at + AHEAD <= count; offset++) {
        /* Writing ahead spares a branch on each count; the next values overwrite the excess. */
        int64_t value = least + (int64_t)offset;
        size_t end = at + counts[offset];
        for (size_t i = 0; i < AHEAD; i++)
            values[at + i] = value;
        for (at += AHEAD; at < end; at++)
            values[at] = value;
        at = end;
    }
    for (; at < count; offset++)
        for (size_t end = at + counts[offset]; at < end; at++)
            values[at] = least + (int64_t)offset;
}

static void radix_sort(struct arena *arena, int64_t *values, size_t count, int64_t least, int bits)
{
    int widest = MIN_OF(63 - __builtin_clzll(count), (int)MOST_DIGIT_BITS);
    int passes = (bits + widest - 1) / widest, width = (bits + passes - 1) / passes;
    size_t digits = (size_t)1 << width;
    uint64_t mask = digits - 1, base = (uint64_t)least;
    uint32_t starts[MOST_DIGITS], counts[MOST_DIGITS];
    uint64_t *from = (uint64_t *)values, *to = ARENA_ARRAY(arena, uint64_t, count);

    memset(counts, 0, digits * sizeof *counts);
    for (size_t i = 0; i < count; i++)
        counts[(from[i] - base) & mask]++;
    for (int shift = 0; shift < bits; shift += width) {
        for (uint32_t digit = 0, total = 0; digit < digits; digit++) {
            starts[digit] = total;
            total += counts[digit];
            counts[digit] = 0;
        }
        if (shift + width < bits) {
            for (size_t i = 0; i < count; i++) {
                uint64_t value = from[i], rest = (value - base) >> shift;
                to[starts[rest & mask]++] = value;
                counts[(rest >> width) & mask]++;
            }
        } else {
            for (size_t i = 0; i < count; i++)
                to[starts[(from[i] - base) >> shift]++] = from[i];
        }
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != (uint64_t *)values)
        memcpy(values, from, count * sizeof *values);
}

void sort_ints(struct arena *arena, int64_t *values, size_t count)
{
    if (count <= FEW_VALUES) {
        insertion_sort(values, count);
        return;
    }
    int64_t least, greatest;
    find_range(values, count, &least, &greatest);
    uint64_t range = (uint64_t)greatest - (uint64_t)least;
    if (!range)
        return;
    struct arena_mark mark = arena_mark(arena);
    if (range < 2 * count)
        counting_sort(arena, values, count, least, range + 1);
    else
        radix_sort(arena, values, count, least, 64 - __builtin_clzll(range));
    arena_rewind(arena, mark);
}
