#include "recipes/spans.h"

#include "base/group.h"
#include "base/select.h"

struct sorting {
    const int64_t *starts, *ends;
    uint32_t *spare;
};

static inline bool comes_before(struct sorting self, uint32_t a, uint32_t b)
{
    return self.starts[a] < self.starts[b] || (self.starts[a] == self.starts[b] && self.ends[a] > self.ends[b]);
}

/* A profiler writes a thread's calls as they start or as they end, so they are nearly in order. This merge sort moves
 * only the rows where two halves overlap, which for such rows is several times faster than table_order. */
static void sort_rows(struct sorting self, uint32_t *rows, size_t count)
{
    size_t in_order = 1;
    while (in_order < count && !comes_before(self, rows[in_order], rows[in_order - 1]))
        in_order++;
    if (in_order >= count)
        return;
    size_t half = MAX_OF(in_order, count / 2), to = half;
    if (half > in_order)
        sort_rows(self, rows, half);
    sort_rows(self, rows + half, count - half);
    while (to && comes_before(self, rows[half], rows[to - 1]))
        to--;
    size_t moved = half - to;
    memcpy(self.spare, rows + to, moved * sizeof *rows);
    for (size_t left = 0, right = half; left < moved; to++)
        rows[to] =
            right < count && comes_before(self, rows[right], self.spare[left]) ? rows[right++] : self.spare[left++];
}

uint32_t *spans_order(struct arena *arena, const struct table *spans, const char *lane)
{
    struct groups lanes = groups_find(arena, spans, lane);
    struct group_rows list = groups_list_rows(arena, &lanes);
    /* The rows' lanes are not needed again. */
    struct sorting self = {table_ints(spans, "startNs"), table_ints(spans, "endNs"), lanes.of_row};
    for (size_t i = 0; i < lanes.count; i++)
        sort_rows(self, list.rows + list.starts[i], lanes.sizes[i]);
    return list.rows;
}

uint32_t *spans_parents(struct arena *arena, const struct table *spans, const char *lane, const uint32_t *order)
{
    const int64_t *lanes = lane ? table_ints(spans, lane) : NULL, *ends = table_ints(spans, "endNs");
    uint32_t *parents = ARENA_ARRAY(arena, uint32_t, spans->row_count);
    for (size_t i = 0; i < spans->row_count; i++) {
        uint32_t row = order[i], parent = i && (!lanes || lanes[order[i - 1]] == lanes[row]) ? order[i - 1] : NO_ROW;
        while (parent != NO_ROW && ends[parent] < ends[row])
            parent = parents[parent];
        parents[row] = parent;
    }
    return parents;
}

struct intervals spans_covered(struct arena *arena, const struct table *spans)
{
    return intervals_from(arena, table_ints(spans, "startNs"), table_ints(spans, "endNs"), spans->row_count);
}
