#include "recipes/inference/steps.h"

#include "base/bisect.h"
#include "base/group.h"
#include "base/select.h"

size_t steps_index(const struct steps *steps, int64_t time_ns)
{
    return ints_count_at_most(steps->bounds_ns + 1, steps->count - 1, time_ns);
}

/* Keeps those of the ascending cuts that have the start of some work on each side. */
static struct steps cut_at(struct arena *arena, const struct device_work *work, const int64_t *cuts_ns, size_t count,
                           const char *basis)
{
    const int64_t *starts = table_ints(work->events, "startNs");
    size_t event_count = work->events->row_count, before = 0;
    struct steps steps = {1, ARENA_ARRAY(arena, int64_t, count + 2), .basis = basis};
    steps.bounds_ns[0] = work->span.start_ns;
    for (size_t i = 0; i < count; i++) {
        size_t begun = ints_count_at_most(starts, event_count, cuts_ns[i] - 1);
        if (begun > before && begun < event_count) {
            steps.bounds_ns[steps.count++] = cuts_ns[i];
            before = begun;
        }
    }
    steps.bounds_ns[steps.count] = work->span.end_ns;
    steps.phases = ARENA_ZEROS(arena, enum phase, steps.count);
    return steps;
}

/* The host marks a step while the device may still be on the one before, so each cut waits for what was launched
 * before its mark. A graph's kernels were launched when it was captured, which tells nothing. */
static struct steps cut_at_marks(struct arena *arena, const struct device_work *work, const int64_t *marks_ns,
                                 size_t count, const char *basis)
{
    const int64_t *launches = table_ints(work->events, "launchNs"), *graphs = table_ints(work->events, "graph");
    const int64_t *starts = table_ints(work->events, "startNs"), *ends = table_ints(work->events, "endNs");
    int64_t *cuts = arena_copy(arena, marks_ns, count, sizeof *cuts);
    for (size_t row = 0; row < work->events->row_count; row++) {
        size_t next = ints_count_at_most(marks_ns, count, graphs[row] == NULL_INT ? launches[row] : starts[row]);
        if (next < count)
            cuts[next] = MAX_OF(cuts[next], ends[row]);
    }
    for (size_t i = 1; i < count; i++)
        cuts[i] = MAX_OF(cuts[i], cuts[i - 1]);
    return cut_at(arena, work, cuts, count, basis);
}

static struct steps cut_at_markers(struct arena *arena, const struct device_work *work, const struct table *markers)
{
    const int64_t *starts = table_ints(markers, "startNs"), *ends = table_ints(markers, "endNs");
    int64_t *outermost = ARENA_ARRAY(arena, int64_t, markers->row_count), reach_ns = 0;
    size_t count = 0;
    for (size_t row = 0; row < markers->row_count; row++) {
        if (starts[row] >= reach_ns)
            outermost[count++] = starts[row];
        reach_ns = MAX_OF(reach_ns, ends[row]);
    }
    return cut_at_marks(arena, work, outermost, count, "markers");
}

/* A step has about as many kernels whatever its phase. So a kernel that runs once in each, such as the sampler's, is
 * the rarest of those that recur evenly; and of equally rare ones, the last ends the step. NO_ROW if none does. */
static uint32_t closing_kernel(struct arena *arena, const struct groups *same)
{
    enum { FEWEST = 3, UNEVENNESS = 2 };
    size_t *next = ARENA_ZEROS(arena, size_t, same->count), *widest = ARENA_ZEROS(arena, size_t, same->count);
    for (size_t row = 0; row < same->row_count; row++) {
        uint32_t group = same->of_row[row];
        widest[group] = MAX_OF(widest[group], row + 1 - next[group]);
        next[group] = row + 1;
    }
    uint32_t best = NO_ROW;
    for (uint32_t group = 0; same->row_count && group < same->count; group++) {
        size_t count = same->sizes[group], gap = MAX_OF(widest[group], same->row_count - next[group]);
        if (count >= FEWEST && 2 * count <= same->row_count && gap * count < UNEVENNESS * same->row_count &&
            (best == NO_ROW || count <= same->sizes[best]))
            best = group;
    }
    return best;
}

static struct steps cut_at_repeats(struct arena *arena, const struct device_work *work)
{
    const struct table *kernels =
        table_between(arena, table_select(arena, work->events, "name, class"), "class", OP_COMPUTE, OP_COMPUTE);
    struct groups same = groups_find(arena, kernels, "name");
    uint32_t closing = closing_kernel(arena, &same);
    const int64_t *ends = table_ints(work->events, "endNs"), *classes = table_ints(work->events, "class");
    const int64_t *directions = table_ints(work->events, "direction");
    int64_t *cuts = NULL;
    size_t count = 0;
    bool is_closing = false;
    for (size_t row = 0, kernel = 0; closing != NO_ROW && row < work->events->row_count; row++) {
        if (classes[row] == OP_COMPUTE && (is_closing = same.of_row[kernel++] == closing))
            ARENA_PUSH(arena, cuts, count, count ? MAX_OF(cuts[count - 1], ends[row]) : ends[row]);
        else if (is_closing && count && directions[row] == DEVICE_TO_HOST) /* the step's tokens */
            cuts[count - 1] = MAX_OF(cuts[count - 1], ends[row]);
    }
    return cut_at(arena, work, cuts, count, count ? "repeats" : "none");
}

struct steps steps_find(struct arena *arena, const struct device_work *work, const struct host_work *host,
                        const struct table *marked)
{
    struct steps own = cut_at_marks(arena, work, table_ints(marked, "startNs"), marked->row_count, "profiler");
    if (own.count > 1)
        return own;
    struct steps named = cut_at_markers(arena, work, host->markers);
    return named.count > 1 ? named : marked->row_count ? own : cut_at_repeats(arena, work);
}
