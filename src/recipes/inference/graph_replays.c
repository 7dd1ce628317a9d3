/* In graph mode the host launches a whole graph at once, and the profile may lack some of its kernels. So a gap
 * inside a replay is not the host's doing, and may not be idle time at all. */
#include "base/bisect.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/inference/activity.h"
#include "recipes/spans.h"

static bool is_launch(const struct text *type, const char *unused)
{
    (void)unused;
    return text_starts_with(type, "MODEL_EXECUTE");
}

/* The stream that launched a graph waits for its end in the next task. */
static void add_awaited(struct arena *arena, struct table *spans, const struct table *tasks)
{
    tasks = table_sort(arena, tasks, "streamId, startNs");
    const struct text **types = table_texts(tasks, "taskType");
    const int64_t *streams = table_ints(tasks, "streamId"), *starts = table_ints(tasks, "startNs");
    const int64_t *ends = table_ints(tasks, "endNs");
    for (size_t row = 0; row < tasks->row_count; row++) {
        if (!is_launch(types[row], NULL))
            continue;
        bool is_awaited = row + 1 < tasks->row_count && streams[row + 1] == streams[row] &&
                          text_starts_with(types[row + 1], "NOTIFY_WAIT");
        TABLE_APPEND(spans, INT(starts[row]), INT(is_awaited ? ends[row + 1] : NULL_INT));
    }
}

/* With no such wait, all that is known is that the graph may have run until the next recorded work. */
static void close_open_spans(struct table *spans, struct intervals busy)
{
    const int64_t *starts = table_ints(spans, "startNs");
    int64_t *ends = table_ints(spans, "endNs");
    for (size_t row = 0, next = 0; row < spans->row_count; row++) {
        while (next < busy.count && busy.items[next].start_ns < starts[row])
            next++;
        if (ends[row] == NULL_INT)
            ends[row] = next < busy.count ? busy.items[next].start_ns : starts[row];
    }
}

static bool any_within(const int64_t *times_ns, size_t count, int64_t from_ns, int64_t to_ns)
{
    return ints_count_at_most(times_ns, count, to_ns) > ints_count_at_most(times_ns, count, from_ns - 1);
}

struct intervals graph_replays(struct arena *arena, const struct device_work *work, const struct host_work *host,
                               struct intervals busy, const int64_t *step_starts_ns, size_t step_count)
{
    struct table *spans = table_new(arena, "spans", "startNs, endNs");
    if (table_where(arena, table_select(arena, work->tasks, "taskType"), "taskType", is_launch, NULL)->row_count)
        add_awaited(arena, spans, work->tasks);
    else
        for (size_t row = 0; row < host->replays->row_count; row++)
            TABLE_APPEND(spans, INT(table_ints(host->replays, "startNs")[row]), INT(NULL_INT));
    spans = table_copy(arena, table_sort(arena, spans, "startNs"));
    close_open_spans(spans, busy);

    struct table *between = table_new(arena, "between", "startNs, endNs");
    const int64_t *starts = table_ints(work->events, "startNs"), *ends = table_ints(work->events, "endNs");
    const int64_t *graphs = table_ints(work->events, "graph"), *classes = table_ints(work->events, "class");
    const int64_t *launches = table_ints(spans, "startNs");
    for (size_t row = 0, last = NO_ROW; row < work->events->row_count; row++) {
        if (graphs[row] == NULL_INT && classes[row] != OP_COMPUTE)
            continue;
        if (last != NO_ROW && graphs[row] != NULL_INT && graphs[row] == graphs[last] && ends[last] < starts[row] &&
            !any_within(launches, spans->row_count, ends[last], starts[row]) &&
            !any_within(step_starts_ns, step_count, ends[last], starts[row]))
            TABLE_APPEND(between, INT(ends[last]), INT(starts[row]));
        last = row;
    }
    return intervals_union(arena, spans_covered(arena, spans), spans_covered(arena, between));
}
