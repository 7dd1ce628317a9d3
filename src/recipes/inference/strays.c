#include "recipes/inference/strays.h"

#include "base/select.h"
#include "base/sort.h"

#define HOUR_NS (3600 * (int64_t)1000000000)

struct interval strays_main_stretch(struct arena *arena, const struct table *events)
{
    size_t count = events->row_count, most = 0;
    struct int_range range = ints_range(table_ints(events, "startNs"), count);
    struct interval best = {range.least, range.greatest};
    if (range.greatest - range.least <= HOUR_NS)
        return best;
    int64_t *starts = arena_copy(arena, table_ints(events, "startNs"), count, sizeof *starts);
    sort_ints(arena, starts, count);
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && starts[end] - starts[end - 1] <= HOUR_NS;)
            end++;
        if (end - first >= most) {
            most = end - first;
            best = (struct interval){starts[first], starts[end - 1]};
        }
    }
    return best;
}

struct table *strays_drop(struct mapper *mapper, const struct table *events, struct interval span, const char *what)
{
    const int64_t *starts = table_ints(events, "startNs"), *ends = table_ints(events, "endNs");
    bool *is_near = ARENA_ARRAY(mapper->arena, bool, events->row_count);
    for (size_t row = 0; row < events->row_count; row++)
        is_near[row] = (starts[row] >= span.start_ns - HOUR_NS) & (starts[row] <= span.end_ns + HOUR_NS) &
                       (ends[row] - starts[row] <= HOUR_NS);
    struct table *near = table_filter(mapper->arena, events, is_near);
    size_t count = events->row_count - near->row_count;
    if (count)
        map_note(mapper, "left out %zu row%s of %s with a stray time, over an hour from the rest", count,
                 count == 1 ? "" : "s", what);
    return near;
}
