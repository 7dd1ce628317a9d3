/* The builders that read the two large files, once each, for those that make the databases' tables of them. */
#include "base/join.h"
#include "base/select.h"
#include "profile/text/builder.h"
#include "profile/text/kernels.h"
#include "profile/text/timeline.h"

/* An mstx event's connection, and that of its task on the device, are only in the flow between them. */
static void connect_by_flows(struct arena *arena, struct table *events, const struct table *flows, bool is_start)
{
    flows =
        table_between(arena, table_between(arena, flows, "kind", FLOW_MSTX, FLOW_MSTX), "isStart", is_start, is_start);
    int64_t *connections = table_find(events, "connectionId") ? table_ints(events, "connectionId")
                                                              : table_add_ints(events, "connectionId");
    if (!flows->row_count)
        return;
    const uint32_t *flow = table_lookup(arena, events, flows, "pid, tid, startNs");
    const int64_t *ids = table_ints(flows, "id");
    for (size_t row = 0; row < events->row_count; row++)
        if (flow[row] != NO_ROW && connections[row] == NULL_INT)
            connections[row] = ids[flow[row]];
}

static bool build_trace(struct text_profile *profile, struct error *error)
{
    struct arena *arena = profile->reading->arena;
    struct timeline timeline;
    if (!text_path(profile, TEXT_TRACE, error) || !timeline_read(profile->reading, profile->files.of[TEXT_TRACE].paths,
                                                                 profile->files.of[TEXT_TRACE].count, &timeline, error))
        return false;
    connect_by_flows(arena, timeline.marks, timeline.flows, true);
    connect_by_flows(arena, timeline.tasks, timeline.flows, false);
    text_put(profile, "framework", timeline.framework);
    text_put(profile, "tasks", timeline.tasks);
    text_put(profile, "operators", timeline.operators);
    text_put(profile, "transfers", timeline.transfers);
    text_put(profile, "flows", timeline.flows);
    text_put(profile, "threads", timeline.threads);
    text_put_filled(profile, "MEMCPY_INFO", timeline.copies);
    text_put_filled(profile, "CANN_API", timeline.calls);
    text_put_filled(profile, "AICORE_FREQ", timeline.frequencies);
    text_put_filled(
        profile, "MSTX_EVENTS",
        table_select(arena, timeline.marks, "startNs, endNs, eventType, message, globalTid, domainId, connectionId"));
    return true;
}

static bool build_kernels(struct text_profile *profile, struct error *error)
{
    const struct table *kernels = text_path(profile, TEXT_KERNELS, error)
                                      ? kernels_read(profile->reading, profile->files.of[TEXT_KERNELS].paths,
                                                     profile->files.of[TEXT_KERNELS].count, error)
                                      : NULL;
    if (kernels)
        text_put(profile, "kernels", kernels);
    return kernels != NULL;
}

const struct text_builder trace_builder = {{"CANN_API", "AICORE_FREQ", "MSTX_EVENTS", "MEMCPY_INFO", "framework",
                                            "tasks", "operators", "transfers", "flows", "threads"},
                                           build_trace};
const struct text_builder kernel_builder = {{"kernels"}, build_kernels};
