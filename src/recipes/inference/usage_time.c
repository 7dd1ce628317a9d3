/* The measures that are lengths of sets of time. Computing, exposed communication, exposed copies, gaps inside graphs
 * and idle time do not overlap, and together they are the window. */
#include "base/group.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/inference/usage.h"

struct ruler {
    struct arena *arena;
    struct intervals scopes[PHASES];
    struct usage *usages;
};

static void measure(const struct ruler *ruler, enum measure measure, struct intervals set)
{
    for (enum phase scope = 0; scope < PHASES; scope++) {
        int64_t total_ns = 0;
        for (size_t i = 0; i < ruler->scopes[scope].count; i++)
            total_ns += intervals_length_within(set, ruler->scopes[scope].items[i]);
        ruler->usages[scope].of[measure] = (double)total_ns;
    }
}

static struct intervals time_of_phase(struct arena *arena, const struct observed *observed, enum phase phase)
{
    const struct steps *steps = observed->steps;
    int64_t *ends = arena_copy(arena, steps->bounds_ns + 1, steps->count, sizeof *ends);
    for (size_t step = 0; step < steps->count; step++)
        if (phase != PHASE_ANY && steps->phases[step] != phase)
            ends[step] = steps->bounds_ns[step];
    return intervals_intersect(arena, observed->window, intervals_from(arena, steps->bounds_ns, ends, steps->count));
}

static struct intervals attention_time(struct arena *arena, const struct table *events)
{
    struct table *times = table_select(arena, events, "startNs, endNs, kind");
    struct groups same = groups_find(arena, times, "kind");
    const struct text **kinds = table_texts(times, "kind");
    int64_t *is_attention = table_add_ints(times, "isAttention");
    for (size_t row = 0; row < times->row_count; row++) {
        size_t first = same.first_row[same.of_row[row]];
        is_attention[row] = first < row ? is_attention[first] : kernel_is_attention(text_chars(kinds[row]));
    }
    return intervals_where(arena, times, "isAttention", true);
}

static void measure_gaps(const struct ruler *ruler, const struct observed *observed, struct intervals idle)
{
    struct intervals gaps = {ARENA_ARRAY(ruler->arena, struct interval, idle.count), 0};
    for (enum phase scope = 0; scope < PHASES; scope++)
        ruler->usages[scope].of[M_Gaps] = 0;
    for (size_t i = 0; i < idle.count; i++) {
        if ((double)(idle.items[i].end_ns - idle.items[i].start_ns) <= observed->least_gap_ns)
            continue;
        enum phase phase = observed->steps->phases[steps_index(observed->steps, idle.items[i].end_ns - 1)];
        gaps.items[gaps.count++] = idle.items[i];
        ruler->usages[PHASE_ANY].of[M_Gaps]++;
        ruler->usages[phase].of[M_Gaps] += phase != PHASE_ANY;
    }
    measure(ruler, M_GapNs, gaps);
}

/* While the host waits the device works, so a wait costs nothing itself. What it costs is the gap that it ends in. */
static struct intervals after_syncs(struct arena *arena, const struct table *syncs, struct intervals idle)
{
    int64_t *ends = arena_copy(arena, table_ints(syncs, "endNs"), syncs->row_count, sizeof *ends);
    sort_ints(arena, ends, syncs->row_count);
    struct intervals gaps = {ARENA_ARRAY(arena, struct interval, idle.count), 0};
    for (size_t i = 0, next = 0; i < idle.count; i++) {
        while (next < syncs->row_count && ends[next] < idle.items[i].start_ns)
            next++;
        if (next < syncs->row_count && ends[next] < idle.items[i].end_ns)
            gaps.items[gaps.count++] = idle.items[i];
    }
    return gaps;
}

static void measure_host(const struct ruler *ruler, const struct host_work *host, struct intervals idle)
{
    struct arena *arena = ruler->arena;
    struct intervals working = intervals_subtract(arena, host->active, host->waits);
    measure(ruler, M_HostBusyNs, working);
    measure(ruler, M_HostOnlyNs, intervals_intersect(arena, working, idle));
    measure(ruler, M_IdleAfterSyncNs, after_syncs(arena, host->syncs, idle));
    if (host->has_calls)
        measure(ruler, M_HostCopyNs, host->copies);
}

void usage_measure_time(struct arena *arena, const struct observed *observed, struct usage usages[PHASES])
{
    const struct table *events = observed->work->events;
    const struct host_work *host = observed->host;
    struct arena_mark mark = arena_mark(arena);
    struct ruler ruler = {arena, .usages = usages};
    for (enum phase scope = 0; scope < PHASES; scope++)
        ruler.scopes[scope] = time_of_phase(arena, observed, scope);

    struct intervals fused = intervals_where(arena, events, "class", OP_FUSED);
    struct intervals compute = intervals_union(arena, intervals_where(arena, events, "class", OP_COMPUTE), fused);
    struct intervals communication =
        intervals_subtract(arena, intervals_where(arena, events, "class", OP_COMMUNICATION), fused);
    struct intervals exposed = intervals_subtract(arena, communication, compute);
    struct intervals empty = intervals_subtract(arena, observed->window, observed->busy);
    struct intervals graph_gaps = intervals_intersect(
        arena, empty,
        graph_replays(arena, observed->work, host, observed->busy, observed->steps->bounds_ns, observed->steps->count));
    /* A blocking copy has no task on the device, which only seems idle meanwhile. */
    struct intervals copies = intervals_union(arena, intervals_where(arena, events, "class", OP_COPY), host->copies);
    struct intervals accounted = intervals_union(arena, intervals_union(arena, compute, exposed), graph_gaps);
    struct intervals exposed_copies = intervals_subtract(arena, copies, accounted);
    struct intervals idle = intervals_subtract(arena, empty, intervals_union(arena, graph_gaps, host->copies));

    measure(&ruler, M_WindowNs, observed->window);
    measure(&ruler, M_BusyNs, observed->busy);
    measure(&ruler, M_ComputeNs, compute);
    measure(&ruler, M_FusedNs, fused);
    measure(&ruler, M_AttentionNs, attention_time(arena, events));
    measure(&ruler, M_CommunicationNs, communication);
    measure(&ruler, M_OverlappedNs, intervals_intersect(arena, communication, compute));
    measure(&ruler, M_ExposedCommunicationNs, exposed);
    measure(&ruler, M_ExposedNs, intervals_union(arena, exposed, exposed_copies));
    measure(&ruler, M_GraphGapNs, graph_gaps);
    measure(&ruler, M_IdleNs, idle);
    measure_gaps(&ruler, observed, idle);
    if (host->is_recorded)
        measure_host(&ruler, host, idle);
    /* A list of kernels alone does not show that there were no copies. */
    if (copies.count || host->has_calls || observed->work->tasks->row_count) {
        measure(&ruler, M_CopyNs, copies);
        measure(&ruler, M_ExposedCopyNs, exposed_copies);
        measure(&ruler, M_HostToDeviceNs, intervals_where(arena, events, "direction", HOST_TO_DEVICE));
        measure(&ruler, M_DeviceToHostNs, intervals_where(arena, events, "direction", DEVICE_TO_HOST));
    }
    arena_rewind(arena, mark);
}
