#include "base/run.h"

#include "base/cpu.h"
#include "base/sort.h"

enum { BLOCK_VALUES = 64, BLOCK_HEAD = 9, BIN_FRACTION_BITS = 8, FEWEST_TO_SELECT = 4096 };

/* Sums that can be added in any order. `squares` wraps; see squared_deviations. */
struct __attribute__((packed)) moments {
    uint64_t count;
    __int128 sum;
    unsigned __int128 squares;
};

/* Up to BLOCK_VALUES values, stored as their distances from the first. */
struct block {
    int64_t first, last;
    const char *offsets;
    uint16_t count, width, first_bin, last_bin;
};

struct blocks {
    struct block *items;
    size_t count;
};

static uint32_t width_of(const int64_t *values, size_t count)
{
    uint64_t range = (uint64_t)values[count - 1] - (uint64_t)values[0];
    return range >> 32 ? 8 : range >> 16 ? 4 : range >> 8 ? 2 : 1;
}

static ALWAYS_INLINE void pack_offsets(char *restrict to, const int64_t *restrict values, size_t count, size_t width)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t offset = (uint64_t)values[i] - (uint64_t)values[0];
        if (width == 1)
            to[i] = (char)offset;
        else if (width == 2)
            memcpy(to + 2 * i, &(uint16_t){(uint16_t)offset}, 2);
        else
            memcpy(to + width * i, &offset, width);
    }
}

VECTORISED static const struct text *pack(struct arena *arena, const int64_t *values, struct moments moments)
{
    size_t size = sizeof moments;
    for (size_t at = 0; at < moments.count; at += BLOCK_VALUES) {
        size_t count = MIN_OF(moments.count - at, (size_t)BLOCK_VALUES);
        size += BLOCK_HEAD + count * width_of(values + at, count);
    }
    struct text *run = blob_new(arena, size);
    char *to = mempcpy(run->chars, &moments, sizeof moments);
    for (size_t at = 0; at < moments.count; at += BLOCK_VALUES) {
        size_t count = MIN_OF(moments.count - at, (size_t)BLOCK_VALUES), width = width_of(values + at, count);
        to = mempcpy(to, values + at, sizeof *values);
        *to++ = (char)width;
        if (width == 1)
            pack_offsets(to, values + at, count, 1);
        else if (width == 2)
            pack_offsets(to, values + at, count, 2);
        else if (width == 4)
            pack_offsets(to, values + at, count, 4);
        else
            pack_offsets(to, values + at, count, 8);
        to += count * width;
    }
    return run;
}

static int64_t block_value(const struct block *block, size_t index)
{
    uint64_t offset = 0;
    const char *at = block->offsets + index * block->width;
    if (block->width == 1)
        offset = (uint8_t)*at;
    else if (block->width == 2)
        memcpy(&offset, at, 2);
    else if (block->width == 4)
        memcpy(&offset, at, 4);
    else
        memcpy(&offset, at, 8);
    return (int64_t)((uint64_t)block->first + offset);
}

static int64_t *unpack_block(struct block block, int64_t *to)
{
    for (size_t i = 0; i < block.count; i++)
        to[i] = block_value(&block, i);
    return to + block.count;
}

VECTORISED static struct moments moments_of(const int64_t *values, size_t count)
{
    enum { STRIDE = 256, NARROW_BITS = 28 }; /* 256 squares of 28 bits fit in 64 */
    __int128 sum = 0;
    unsigned __int128 squares = 0;
    for (size_t at = 0; at < count; at += STRIDE) {
        size_t end = MIN_OF(at + STRIDE, count);
        if (values[at] >= 0 && !(values[end - 1] >> NARROW_BITS)) {
            uint64_t narrow_sum = 0, narrow_squares = 0;
            for (size_t i = at; i < end; i++) {
                narrow_sum += (uint64_t)values[i];
                narrow_squares += (uint64_t)values[i] * (uint64_t)values[i];
            }
            sum += narrow_sum;
            squares += narrow_squares;
            continue;
        }
        for (size_t i = at; i < end; i++) {
            sum += values[i];
            squares += (unsigned __int128)((__int128)values[i] * values[i]);
        }
    }
    return (struct moments){count, sum, squares};
}

/* Whether the squares about the mean fit in 127 bits. Only many stray timestamps among the durations break that. */
static bool moments_suffice(const struct statistics *statistics)
{
    double range = (double)statistics->max - (double)statistics->min;
    return range * range * (double)statistics->count < 0x1p126;
}

/* The squares about an integer near the mean are exact modulo 2^128, so nothing cancels in floating point. */
static double squared_deviations(struct moments moments)
{
    unsigned __int128 count = moments.count, sum = (unsigned __int128)moments.sum;
    unsigned __int128 pivot = (unsigned __int128)(moments.sum / (__int128)moments.count);
    double rest = (double)(__int128)(sum - pivot * count);
    double squares = (double)(moments.squares - 2 * pivot * sum + count * pivot * pivot);
    return MAX_OF(squares - rest * rest / (double)moments.count, 0);
}

static double squared_deviations_plain(const int64_t *values, size_t count, __int128 sum)
{
    double mean = (double)sum / (double)count, squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += ((double)values[i] - mean) * ((double)values[i] - mean);
    return squares;
}

/* Quartile `which` (1 to 3) lies `*quarters` of the way from the value at the returned place to the next. */
static size_t quartile_place(size_t count, size_t which, size_t *quarters)
{
    *quarters = (count - 1) * which % 4;
    return (count - 1) * which / 4;
}

static double interpolate(const int64_t *at, size_t quarters)
{
    return quarters ? (double)at[0] + ((double)at[1] - (double)at[0]) * (double)quarters / 4 : (double)at[0];
}

struct statistics run_from_sorted(struct arena *arena, const int64_t *values, size_t count, const struct text **run)
{
    struct moments moments = moments_of(values, count);
    struct statistics statistics = {(int64_t)count, values[0], values[count - 1], moments.sum, 0, {0}};
    statistics.squared_deviations = moments_suffice(&statistics) ? squared_deviations(moments)
                                                                 : squared_deviations_plain(values, count, moments.sum);
    for (size_t which = 1, quarters; which <= 3; which++) {
        size_t place = quartile_place(count, which, &quarters);
        statistics.quartiles[which - 1] = interpolate(values + place, quarters);
    }
    if (run)
        *run = pack(arena, values, moments);
    return statistics;
}

static bool read_moments(const struct text *run, struct moments *moments)
{
    if (!run || run->size < sizeof *moments)
        return false;
    memcpy(moments, run->chars, sizeof *moments);
    return moments->count && moments->count < run->size;
}

static bool read_blocks(const struct text *run, size_t value_count, struct blocks *blocks)
{
    const char *at = run->chars + sizeof(struct moments), *end = run->chars + run->size;
    while (value_count) {
        struct block block = {.count = (uint16_t)MIN_OF(value_count, (size_t)BLOCK_VALUES)};
        if (end - at < BLOCK_HEAD)
            return false;
        memcpy(&block.first, at, sizeof block.first);
        block.width = (uint8_t)at[BLOCK_HEAD - 1];
        block.offsets = at + BLOCK_HEAD;
        if (block.width > 8 || __builtin_popcount(block.width) != 1 || end - block.offsets < block.count * block.width)
            return false;
        block.last = block_value(&block, block.count - 1);
        if (block.last < block.first)
            return false;
        blocks->items[blocks->count++] = block;
        at = block.offsets + (size_t)block.count * block.width;
        value_count -= block.count;
    }
    return at == end;
}

/* Bins widen with the distance from the least value, so that a long tail does not crowd the rest into one. */
static size_t bin_of(int64_t value, int64_t least)
{
    uint64_t distance = (uint64_t)value - (uint64_t)least;
    int dropped = MAX_OF(63 - __builtin_clzll(distance | 1) - BIN_FRACTION_BITS, 0);
    return ((size_t)dropped << BIN_FRACTION_BITS) + (distance >> dropped);
}

/* The sorted values of the blocks that reach into bins `low` to `high`, and how many lie in the blocks wholly below.
 * Within those bins, a value's place among them is then its place in the whole, less that number. */
static int64_t *unpack_bins(struct arena *arena, struct blocks blocks, size_t low, size_t high, size_t *below,
                            size_t *count)
{
    const struct block **reaching = ARENA_ARRAY(arena, const struct block *, blocks.count);
    size_t skipped = 0, reaching_count = 0;
    for (const struct block *block = blocks.items; block < blocks.items + blocks.count; block++) {
        if (block->last_bin < low)
            skipped += block->count;
        else if (block->first_bin <= high)
            reaching[reaching_count++] = block;
    }
    int64_t *values = ARENA_ARRAY(arena, int64_t, reaching_count * BLOCK_VALUES), *to = values;
    for (size_t i = 0; i < reaching_count; i++)
        to = unpack_block(*reaching[i], to);
    *below = skipped;
    *count = (size_t)(to - values);
    sort_ints(arena, values, *count);
    return values;
}

/* Counting each block at its first value, and again at its last, brackets a quartile without unpacking anything. */
static bool select_quartiles(struct arena *arena, struct blocks blocks, struct statistics *statistics)
{
    size_t bins = bin_of(statistics->max, statistics->min) + 1;
    size_t *by_first = ARENA_ZEROS(arena, size_t, bins), *by_last = ARENA_ZEROS(arena, size_t, bins);
    for (struct block *block = blocks.items; block < blocks.items + blocks.count; block++) {
        by_first[block->first_bin = (uint16_t)bin_of(block->first, statistics->min)] += block->count;
        by_last[block->last_bin = (uint16_t)bin_of(block->last, statistics->min)] += block->count;
    }
    for (size_t which = 1, quarters, below, count; which <= 3; which++) {
        size_t place = quartile_place((size_t)statistics->count, which, &quarters), low = 0, high = 0;
        for (size_t at_most = by_first[0]; at_most <= place; at_most += by_first[low])
            low++;
        for (size_t at_least = by_last[0]; at_least <= place + (quarters != 0); at_least += by_last[high])
            high++;
        struct arena_mark mark = arena_mark(arena);
        const int64_t *values = unpack_bins(arena, blocks, low, high, &below, &count);
        if (place < below || place + (quarters != 0) >= below + count)
            return false;
        statistics->quartiles[which - 1] = interpolate(values + place - below, quarters);
        arena_rewind(arena, mark);
    }
    return true;
}

static struct statistics unpack_all(struct arena *arena, struct blocks blocks, size_t count)
{
    int64_t *values = ARENA_ARRAY(arena, int64_t, count), *to = values;
    for (const struct block *block = blocks.items; block < blocks.items + blocks.count; block++)
        to = unpack_block(*block, to);
    sort_ints(arena, values, count);
    return run_from_sorted(arena, values, count, NULL);
}

static bool merge(struct arena *arena, const struct text *const *runs, size_t count, struct statistics *statistics)
{
    struct moments total = {0}, moments;
    size_t block_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!read_moments(runs[i], &moments))
            return false;
        total.count += moments.count;
        total.sum = (__int128)((unsigned __int128)total.sum + (unsigned __int128)moments.sum);
        total.squares += moments.squares;
        block_count += (moments.count + BLOCK_VALUES - 1) / BLOCK_VALUES;
    }
    struct blocks blocks = {ARENA_ARRAY(arena, struct block, block_count), 0};
    for (size_t i = 0; i < count; i++)
        if (!read_moments(runs[i], &moments) || !read_blocks(runs[i], moments.count, &blocks))
            return false;
    *statistics = (struct statistics){(int64_t)total.count, INT64_MAX, INT64_MIN, total.sum, 0, {0}};
    for (size_t i = 0; i < blocks.count; i++) {
        statistics->min = MIN_OF(statistics->min, blocks.items[i].first);
        statistics->max = MAX_OF(statistics->max, blocks.items[i].last);
    }
    /* Where runs are only a block or two long, every block brackets every quartile. */
    if (total.count < FEWEST_TO_SELECT || block_count < 3 * count || !moments_suffice(statistics)) {
        *statistics = unpack_all(arena, blocks, total.count);
        return true;
    }
    statistics->squared_deviations = squared_deviations(total);
    return select_quartiles(arena, blocks, statistics);
}

bool runs_merge(struct arena *arena, const struct text *const *runs, size_t count, struct statistics *statistics)
{
    struct arena_mark mark = arena_mark(arena);
    bool ok = merge(arena, runs, count, statistics);
    arena_rewind(arena, mark);
    return ok;
}
