#include "base/intervals.h"

#include "base/sort.h"

static void extend(struct intervals *set, int64_t start_ns, int64_t end_ns)
{
    struct interval *last = set->count ? &set->items[set->count - 1] : NULL;
    if (last && start_ns <= last->end_ns)
        last->end_ns = MAX_OF(last->end_ns, end_ns);
    else if (start_ns < end_ns)
        set->items[set->count++] = (struct interval){start_ns, end_ns};
}

/* Takes an interval unless it lies wholly before the set's last. Few do, whether rows were written as they started or
 * as they ended. */
static bool absorb(struct intervals *set, struct interval next)
{
    if (set->count && next.end_ns < set->items[set->count - 1].start_ns)
        return false;
    while (set->count && next.start_ns <= set->items[set->count - 1].end_ns) {
        struct interval last = set->items[--set->count];
        next = (struct interval){MIN_OF(next.start_ns, last.start_ns), MAX_OF(next.end_ns, last.end_ns)};
    }
    set->items[set->count++] = next;
    return true;
}

struct intervals intervals_from(struct arena *arena, const int64_t *starts_ns, const int64_t *ends_ns, size_t count)
{
    struct intervals set = {ARENA_ARRAY(arena, struct interval, count), 0};
    struct arena_mark mark = arena_mark(arena);
    int64_t *starts = ARENA_ARRAY(arena, int64_t, count), *ends = ARENA_ARRAY(arena, int64_t, count);
    size_t late = 0;
    for (size_t i = 0; i < count; i++) {
        struct interval next = {starts_ns[i], ends_ns[i]};
        if (next.start_ns == NULL_INT || next.end_ns <= next.start_ns || absorb(&set, next))
            continue;
        starts[late] = next.start_ns;
        ends[late++] = next.end_ns;
    }
    if (late) {
        /* Pairing the nth start with the nth end covers the same time, so the two can be sorted apart. */
        sort_ints(arena, starts, late);
        sort_ints(arena, ends, late);
        struct intervals rest = {set.items + set.count, 0};
        for (size_t i = 0; i < late; i++)
            extend(&rest, starts[i], ends[i]);
        struct intervals both = intervals_union(arena, set, rest);
        memcpy(set.items, both.items, (set.count = both.count) * sizeof *both.items);
    }
    arena_rewind(arena, mark);
    return set;
}

struct intervals intervals_union(struct arena *arena, struct intervals a, struct intervals b)
{
    struct intervals set = {ARENA_ARRAY(arena, struct interval, a.count + b.count), 0};
    for (size_t i = 0, j = 0; i < a.count || j < b.count;) {
        bool from_a = j == b.count || (i < a.count && a.items[i].start_ns <= b.items[j].start_ns);
        struct interval next = from_a ? a.items[i++] : b.items[j++];
        extend(&set, next.start_ns, next.end_ns);
    }
    return set;
}

struct intervals intervals_intersect(struct arena *arena, struct intervals a, struct intervals b)
{
    struct intervals set = {ARENA_ARRAY(arena, struct interval, a.count + b.count), 0};
    for (size_t i = 0, j = 0; i < a.count && j < b.count;) {
        struct interval x = a.items[i], y = b.items[j];
        extend(&set, MAX_OF(x.start_ns, y.start_ns), MIN_OF(x.end_ns, y.end_ns));
        i += x.end_ns <= y.end_ns;
        j += y.end_ns <= x.end_ns;
    }
    return set;
}

struct intervals intervals_subtract(struct arena *arena, struct intervals a, struct intervals b)
{
    struct intervals gaps = {ARENA_ARRAY(arena, struct interval, b.count + 1), 0};
    for (size_t j = 0; j <= b.count; j++)
        extend(&gaps, j ? b.items[j - 1].end_ns : INT64_MIN, j < b.count ? b.items[j].start_ns : INT64_MAX);
    return intervals_intersect(arena, a, gaps);
}

size_t intervals_ended_by(struct intervals set, int64_t time_ns)
{
    size_t low = 0, high = set.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (set.items[middle].end_ns <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct intervals intervals_touching(struct intervals set, struct interval window)
{
    size_t first = intervals_ended_by(set, window.start_ns), end = intervals_ended_by(set, window.end_ns);
    end += end < set.count && set.items[end].start_ns < window.end_ns;
    return window.start_ns < window.end_ns && first < end ? (struct intervals){set.items + first, end - first}
                                                          : (struct intervals){0};
}

int64_t intervals_length_within(struct intervals set, struct interval window)
{
    size_t low = intervals_ended_by(set, window.start_ns);
    uint64_t length = 0;
    for (; window.start_ns < window.end_ns && low < set.count && set.items[low].start_ns < window.end_ns; low++)
        length += (uint64_t)MIN_OF(set.items[low].end_ns, window.end_ns) -
                  (uint64_t)MAX_OF(set.items[low].start_ns, window.start_ns);
    return (int64_t)MIN_OF(length, (uint64_t)INT64_MAX);
}

int64_t intervals_length(struct intervals set)
{
    return intervals_length_within(set, (struct interval){INT64_MIN, INT64_MAX});
}
