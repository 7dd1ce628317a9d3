/* PYTORCH_API, CONNECTION_IDS and STEP_TIME: the framework's side of a trace. */
#include "base/aggregate.h"
#include "base/group.h"
#include "base/join.h"
#include "base/number.h"
#include "base/select.h"
#include "base/sort.h"
#include "profile/text/builder.h"
#include "profile/text/timeline.h"

/* CONNECTION_IDS mixes CANN's ids with those of the task queue and of autograd, which all count up from 0. */
enum { QUEUE_IDS = 1, BACKWARD_IDS = 2 };

static int64_t set_apart(int64_t id, int64_t kind)
{
    return id == NULL_INT ? NULL_INT : (id & 0xffffffffff) | kind << 40;
}

/* Each start of a launch flow, with the connection of the task or operator at its end. */
static const struct table *launch_links(struct arena *arena, const struct table *flows, const struct table *tasks,
                                        const struct table *operators)
{
    const struct table *launches = table_between(arena, flows, "kind", FLOW_LAUNCH, FLOW_LAUNCH);
    const struct table *parts[] = {table_select(arena, tasks, "pid, tid, startNs, connectionId"), operators};
    const struct table *ends = table_join(arena, table_between(arena, launches, "isStart", false, false),
                                          table_concat(arena, parts, 2), "pid, tid, startNs", JOIN_INNER);
    ends = table_distinct(arena, table_select(arena, ends, "id, connectionId"), "id");
    return table_join(arena, table_between(arena, launches, "isStart", true, true), ends, "id", JOIN_INNER);
}

static struct table *link_calls(struct arena *arena, struct table *calls, const struct table *flows,
                                const struct table *launches)
{
    struct table *backward = table_between(arena, flows, "kind", FLOW_BACKWARD, FLOW_BACKWARD);
    const int64_t *flow_ids = table_ints(backward, "id"), *queue_ids = table_ints(calls, "queueId");
    int64_t *backward_ids = table_add_ints(backward, "connectionId"), *own = table_add_ints(calls, "connectionId");
    for (size_t row = 0; row < backward->row_count; row++)
        backward_ids[row] = set_apart(flow_ids[row], BACKWARD_IDS);
    const struct table *parts[] = {table_select(arena, launches, "pid, tid, startNs, connectionId"), backward};
    const struct table *ends = table_distinct(arena, table_concat(arena, parts, 2), "pid, tid, startNs, connectionId");
    const uint32_t *call = table_lookup(arena, ends, calls, "pid, tid, startNs");
    const int64_t *connections = table_ints(ends, "connectionId");

    struct table *links = table_new(arena, "CONNECTION_IDS", "id, connectionId");
    for (size_t row = 0; row < ends->row_count; row++)
        if (call[row] != NO_ROW && connections[row] != NULL_INT)
            TABLE_APPEND(links, INT(own[call[row]] = call[row]), INT(connections[row]));
    for (size_t row = 0; row < calls->row_count; row++)
        if (queue_ids[row] != NULL_INT)
            TABLE_APPEND(links, INT(own[row] = (int64_t)row), INT(set_apart(queue_ids[row], QUEUE_IDS)));
    return links;
}

static bool build_calls(struct text_profile *profile, struct error *error)
{
    struct arena *arena = profile->reading->arena;
    const struct table *framework, *flows, *tasks, *operators;
    if (!text_get(profile, "framework", &framework, error) || !framework ||
        !text_get(profile, "flows", &flows, error) || !text_get(profile, "tasks", &tasks, error) ||
        !text_get(profile, "operators", &operators, error))
        return false;
    struct table *calls = table_select(arena, framework, NULL);
    text_put_filled(profile, "CONNECTION_IDS",
                    link_calls(arena, calls, flows, launch_links(arena, flows, tasks, operators)));
    text_put_filled(profile, "PYTORCH_API",
                    table_select(arena, calls, "startNs, endNs, globalTid, connectionId, name, type"));
    return true;
}

static struct table *marked_steps(struct arena *arena, const struct table *framework)
{
    static const char MARK[] = "ProfilerStep#";
    struct table *steps = table_where(arena, framework, "name", text_starts_with, MARK);
    const struct text **names = table_texts(steps, "name");
    int64_t *ids = table_add_ints(steps, "step");
    for (size_t row = 0; row < steps->row_count; row++)
        if (!number_parse_int(names[row]->chars + strlen(MARK), names[row]->size - strlen(MARK), &ids[row]))
            ids[row] = NULL_INT;
    return steps;
}

/* Where the trace marks no step, each lasts from its first kernel to its last. */
static bool build_steps(struct text_profile *profile, struct error *error)
{
    struct arena *arena = profile->reading->arena;
    const struct table *events;
    if (!text_get(profile, "framework", &events, error))
        return false;
    events = events ? marked_steps(arena, events) : NULL;
    if ((!events || !events->row_count) && !text_get(profile, "kernels", &events, error))
        return false;
    if (events) {
        const struct table *steps = table_aggregate(arena, table_drop_nulls(arena, events, "step"), "step",
                                                    "startNs=min(startNs), endNs=max(endNs)");
        text_put_filled(profile, "STEP_TIME",
                        table_select(arena, table_sort(arena, steps, "step"), "id=step, startNs, endNs"));
    }
    return true;
}

const struct text_builder framework_builder = {{"PYTORCH_API", "CONNECTION_IDS"}, build_calls};
const struct text_builder step_builder = {{"STEP_TIME"}, build_steps};
