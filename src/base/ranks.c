#include "base/ranks.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/number.h"
#include "base/sort.h"

static bool parse_rank(const char *start, const char *end, int64_t *rank)
{
    while (start < end && *start == ' ')
        start++;
    while (end > start && end[-1] == ' ')
        end--;
    return number_parse_int(start, (size_t)(end - start), rank) && *rank >= -1 && *rank <= INT32_MAX;
}

bool rank_set_parse(struct arena *arena, const char *list, struct rank_set *set, struct error *error)
{
    int64_t *ranks = NULL;
    size_t count = 0;
    for (const char *start = list, *end; *start; start = *end ? end + 1 : end) {
        end = strchrnul(start, ',');
        const char *dash = end > start ? memchr(start + 1, '-', (size_t)(end - start - 1)) : NULL;
        int64_t first, last;
        if (!parse_rank(start, dash ? dash : end, &first) || !parse_rank(dash ? dash + 1 : start, end, &last))
            return error_set_kind(error, ERROR_USAGE, "\"%.*s\" is not a rank or a range; write them as 0-7,64",
                                  (int)(end - start), start);
        if (last < first)
            return error_set_kind(error, ERROR_USAGE, "the range %.*s runs backwards", (int)(end - start), start);
        if ((size_t)(last - first) + count >= MOST_RANKS_LISTED)
            return error_set_kind(error, ERROR_USAGE, "it names more than %d ranks", MOST_RANKS_LISTED);
        for (int64_t rank = first; rank <= last; rank++)
            ARENA_PUSH(arena, ranks, count, rank);
    }
    *set = rank_set_of(arena, ranks, count);
    return count || error_set_kind(error, ERROR_USAGE, "it names no rank; write them as 0-7,64");
}

struct rank_set rank_set_of(struct arena *arena, const int64_t *ranks, size_t count)
{
    struct rank_set set = {arena_copy(arena, ranks, count, sizeof *ranks), 0};
    sort_ints(arena, set.items, count);
    for (size_t i = 0; i < count; i++)
        if (!set.count || set.items[set.count - 1] != set.items[i])
            set.items[set.count++] = set.items[i];
    return set;
}

static int compare_ranks(const void *a, const void *b)
{
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

size_t rank_set_index(struct rank_set set, int64_t rank)
{
    const int64_t *found = set.count ? bsearch(&rank, set.items, set.count, sizeof rank, compare_ranks) : NULL;
    return found ? (size_t)(found - set.items) : set.count;
}

bool rank_set_has(struct rank_set set, int64_t rank)
{
    return rank_set_index(set, rank) < set.count;
}

const char *rank_set_format(struct arena *arena, struct rank_set set)
{
    enum { MOST_RANGES = 12 };
    struct buffer text = {.arena = arena};
    size_t at = 0;
    for (size_t ranges = 0; at < set.count && ranges < MOST_RANGES; ranges++) {
        size_t first = at++;
        while (at < set.count && set.items[at] - 1 == set.items[at - 1])
            at++;
        buffer_printf(&text, "%s%" PRId64, first ? "," : "", set.items[first]);
        if (at - first > 1)
            buffer_printf(&text, "-%" PRId64, set.items[at - 1]);
    }
    if (at < set.count)
        buffer_printf(&text, ",... (%zu in all)", set.count);
    return buffer_string(&text);
}
