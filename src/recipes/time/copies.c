#include "recipes/time/copies.h"

#include "base/aggregate.h"
#include "base/join.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/spans.h"

const struct need COPY_TASKS = {"TASK", "startNs, endNs, connectionId, globalTaskId, taskType:text", .optional = true};
const struct need COPY_KERNELS = {"COMPUTE_TASK_INFO", "globalTaskId", .optional = true};

/* The events that overlap or touch a copy. No other can change a result, and there are few. */
static struct table *near_copies(struct arena *arena, const struct table *events, const struct table *copies)
{
    int64_t *copy_ends = arena_copy(arena, table_ints(copies, "endNs"), copies->row_count, sizeof *copy_ends);
    for (size_t row = 0; row < copies->row_count; row++)
        copy_ends[row]++;
    struct intervals set = intervals_from(arena, table_ints(copies, "startNs"), copy_ends, copies->row_count);
    const int64_t *starts = table_ints(events, "startNs"), *ends = table_ints(events, "endNs");
    bool *is_near = ARENA_ARRAY(arena, bool, events->row_count);
    struct interval clear = {0}; /* the stretch between two copies in which the last search ended */
    for (size_t row = 0; row < events->row_count; row++) {
        is_near[row] = false;
        if (starts[row] >= clear.start_ns && ends[row] < clear.end_ns)
            continue;
        size_t next = intervals_ended_by(set, starts[row]);
        clear = (struct interval){next ? set.items[next - 1].end_ns : 0,
                                  next < set.count ? set.items[next].start_ns : INT64_MAX};
        is_near[row] = ends[row] >= clear.end_ns;
    }
    return table_filter(arena, events, is_near);
}

/* The peer follows only the event that ends last, and the time from which that one seems to run alone. So it misses
 * copies that overlap each other, and counts hidden time when a short event follows a long one inside a copy. */
static int64_t exposed_like_peer(const struct table *events)
{
    const int64_t *starts = table_ints(events, "startNs"), *ends = table_ints(events, "endNs");
    const int64_t *is_copy = table_ints(events, "isCopy");
    struct interval alone = {-1, -1};
    bool copy_is_last = false;
    __int128 total = 0;
    for (size_t row = 0; row < events->row_count; row++) {
        if (copy_is_last)
            total += MAX_OF(MIN_OF(alone.end_ns, starts[row]) - alone.start_ns, 0);
        if (ends[row] > alone.end_ns) {
            alone = (struct interval){MAX_OF(starts[row], alone.end_ns), ends[row]};
            copy_is_last = is_copy[row];
        } else {
            alone.start_ns = ends[row];
        }
    }
    return (int64_t)MIN_OF(total + (copy_is_last ? alone.end_ns - alone.start_ns : 0), INT64_MAX);
}

static struct table *marked(struct arena *arena, const struct table *events, bool is_copy)
{
    struct table *table = table_select(arena, events, "step, startNs, endNs");
    table_add_constant(table, "isCopy", INT(is_copy));
    return table;
}

static struct table *kernels_near(struct mapper *mapper, const struct table *tasks, const struct table *copies)
{
    struct arena *arena = mapper->arena;
    const struct table *known = map_read(mapper, &COPY_KERNELS);
    if (!known)
        return NULL;
    struct table *kernels = table_join(arena, near_copies(arena, tasks, copies), known, "globalTaskId", JOIN_SEMI);
    const int64_t *starts = table_ints(kernels, "startNs"), *ends = table_ints(kernels, "endNs");
    bool *takes_time = ARENA_ARRAY(arena, bool, kernels->row_count);
    for (size_t row = 0; row < kernels->row_count; row++)
        takes_time[row] = starts[row] < ends[row];
    kernels = table_filter(arena, kernels, takes_time);
    return timed_add_launches(mapper, kernels) ? kernels : NULL;
}

struct table *copies_by_step(struct mapper *mapper, const struct table *operators, const struct table *steps)
{
    struct arena *arena = mapper->arena;
    struct table *totals = table_new(arena, "copies", "step, copyNs, peerExposedNs, ExposedCopyNs");
    const struct table *tasks = timed_read(mapper, &COPY_TASKS);
    if (!tasks)
        return NULL;
    struct table *copies = table_where(arena, tasks, "taskType", text_is, "MEMCPY_ASYNC");
    if (!copies->row_count)
        return totals;
    struct table *kernels = kernels_near(mapper, tasks, copies);
    if (!kernels)
        return NULL;
    timed_add_steps(copies, "startNs", steps);
    timed_add_steps(kernels, "launchNs", steps);
    const struct table *parts[] = {marked(arena, kernels, false),
                                   near_copies(arena, marked(arena, operators, false), copies),
                                   marked(arena, copies, true)};
    struct intervals busy = spans_covered(arena, table_concat(arena, parts, 2));
    const struct table *events = table_drop_nulls(arena, table_concat(arena, parts, COUNT_OF(parts)), "step");
    size_t count;
    struct table **of_step = table_split(arena, table_sort(arena, events, "startNs, endNs"), "step", &count);
    for (size_t i = 0; i < count; i++) {
        const struct table *own = table_between(arena, of_step[i], "isCopy", true, true);
        const int64_t *starts = table_ints(own, "startNs"), *ends = table_ints(own, "endNs");
        struct intervals copying = spans_covered(arena, own);
        __int128 total_ns = 0;
        int64_t exposed_ns = intervals_length(copying);
        for (size_t row = 0; row < own->row_count; row++)
            total_ns += ends[row] - starts[row];
        for (size_t at = 0; at < copying.count; at++)
            exposed_ns -= intervals_length_within(busy, copying.items[at]);
        TABLE_APPEND(totals, INT(table_ints(of_step[i], "step")[0]), INT(MIN_OF(total_ns, INT64_MAX)),
                     INT(exposed_like_peer(of_step[i])), INT(exposed_ns));
    }
    return totals;
}
