/* The timeline's layer of communication: for each group, a lane of operators and one for each plane of small tasks. */
#include "output/export/trace_events.h"
#include "profile/raw/tables.h"

enum { MOST_PLANES = 4096 };

struct group_lanes {
    name_id name;
    int32_t first_tid, plane_count;
};

static bool is_drawn(const struct raw_capture *capture, const struct raw_step *step, size_t device)
{
    return capture->tasks.items[step->task].device == device && step_is_shown(capture, step);
}

static int32_t plane_of(const struct raw_transfer *transfer)
{
    return MIN_OF(MAX_OF(transfer->plane, 0), MOST_PLANES);
}

/* `index` gets each group's place in the result. */
static const struct group_lanes *name_lanes(struct sink *sink, size_t device, uint32_t pid, struct keymap *index)
{
    const struct raw_capture *capture = sink->job->capture;
    struct group_lanes *groups = NULL;
    size_t count = 0;
    struct keymap planes = {sink->arena};
    for (size_t i = 0; i < capture->steps.count; i++) {
        const struct raw_step *step = &capture->steps.items[i];
        if (!is_drawn(capture, step, device))
            continue;
        name_id name = capture->operators.items[step->operator].group;
        int32_t plane = plane_of(transfer_of(capture, step));
        uint32_t *group = keymap_at(index, name);
        if (*group == NO_ROW)
            *group = (uint32_t)ARENA_PUSH(sink->arena, groups, count, (struct group_lanes){name});
        groups[*group].plane_count = MAX_OF(groups[*group].plane_count, plane + 1);
        *keymap_at(&planes, (uint64_t)name << 32 | (uint32_t)plane) = 0;
    }
    if (count)
        trace_process(sink, LAYER_HCCL, &capture->devices.items[device], "Communication");
    int32_t tid = 0;
    for (size_t i = 0; i < count; i++) {
        struct group_lanes *group = &groups[i];
        trace_thread(sink, (struct lane){pid, group->first_tid = tid},
                     group->name == NAME_NONE
                         ? "Communication"
                         : arena_printf(sink->arena, "Group %s Communication", raw_text(capture, group->name)->chars));
        for (int32_t plane = 0; plane < group->plane_count; plane++)
            if (keymap_get(&planes, (uint64_t)group->name << 32 | (uint32_t)plane) != NO_ROW)
                trace_thread(sink, (struct lane){pid, tid + 1 + plane}, arena_printf(sink->arena, "Plane %d", plane));
        tid = (int32_t)MIN_OF((int64_t)tid + 1 + group->plane_count, INT32_MAX - 2 * MOST_PLANES);
    }
    return groups;
}

static void put_unsigned(struct sink *sink, uint64_t value)
{
    if (value >= 10)
        put_int(sink, (int64_t)(value / 10));
    put_int(sink, (int64_t)(value % 10));
}

static void write_step(struct sink *sink, const struct raw_step *step, struct lane lane)
{
    const struct raw_capture *capture = sink->job->capture;
    const struct raw_task *task = &capture->tasks.items[step->task];
    const struct raw_transfer *transfer = transfer_of(capture, step);
    trace_begin(sink);
    put_name(sink, transfer->name);
    trace_span(sink, lane, task->start_ns, task->duration_ns);
    PUT(sink, "\"notify_id\":\"");
    put_unsigned(sink, transfer->notify_id);
    PUT(sink, "\",");
    REAL_ARGUMENT(sink, "duration estimated(us)", transfer->estimate_us);
    INT_ARGUMENT(sink, "stream id", key_stream(task->key));
    INT_ARGUMENT(sink, "task id", key_task(task->key));
    INT_ARGUMENT(sink, "context id", key_context(task->key));
    NAME_ARGUMENT(sink, "task type", transfer->name);
    INT_ARGUMENT(sink, "src rank", transfer->source);
    INT_ARGUMENT(sink, "dst rank", transfer->target);
    WORD_ARGUMENT(sink, "transport type", enum_name(ENUM_HCCL_TRANSPORT_TYPE, transfer->transport));
    INT_ARGUMENT(sink, "size(Byte)", transfer->size_bytes);
    WORD_ARGUMENT(sink, "data type", enum_name(ENUM_HCCL_DATA_TYPE, transfer->data_type));
    WORD_ARGUMENT(sink, "link type", enum_name(ENUM_HCCL_LINK_TYPE, transfer->link));
    REAL_ARGUMENT(sink, "bandwidth(GB/s)", step->bandwidth_gb_s);
    INT_ARGUMENT(sink, "model id", capture->calls.items[transfer->call].model);
    trace_end(sink);
}

static void write_operator(struct sink *sink, const struct raw_operator *op, struct lane lane)
{
    const struct raw_call *call = &sink->job->capture->calls.items[op->call];
    trace_begin(sink);
    put_name(sink, op->name);
    trace_span(sink, lane, op->start_ns, (double)(op->end_ns - op->start_ns));
    INT_ARGUMENT(sink, "rank_size", call->rank_count);
    INT_ARGUMENT(sink, "connection_id", call->connection);
    INT_ARGUMENT(sink, "model id", call->model);
    WORD_ARGUMENT(sink, "data_type", enum_name(ENUM_HCCL_DATA_TYPE, call->data_type));
    NAME_ARGUMENT(sink, "alg_type", call->algorithm);
    INT_ARGUMENT(sink, "count", call->count == UINT64_MAX ? UINT32_MAX : call->count);
    WORD_ARGUMENT(sink, "relay", call->relay == 1 ? "yes" : "no");
    WORD_ARGUMENT(sink, "retry", call->retry == 1 ? "yes" : "no");
    trace_end(sink);
    trace_flow(sink, lane, op->start_ns, call->connection, true);
}

struct device_lanes {
    size_t device;
    uint32_t pid;
    struct keymap index;
    const struct group_lanes *groups;
};

/* An operator comes with its first step. */
static void format_steps(struct sink *sink, const void *context, size_t first, size_t end)
{
    const struct raw_capture *capture = sink->job->capture;
    const struct device_lanes *lanes = context;
    for (size_t i = first; i < end; i++) {
        const struct raw_step *step = &capture->steps.items[i];
        const struct raw_operator *op = &capture->operators.items[step->operator];
        if (capture->calls.items[op->call].device != capture->devices.items[lanes->device].id)
            continue;
        uint32_t group = keymap_get(&lanes->index, op->group);
        if (group == NO_ROW)
            continue;
        int32_t first_tid = lanes->groups[group].first_tid;
        if (op->is_shown && i == op->first_step)
            write_operator(sink, op, (struct lane){lanes->pid, first_tid});
        const struct raw_transfer *transfer = transfer_of(capture, step);
        if (!capture->host.is_level_0 && is_drawn(capture, step, lanes->device) && transfer->plane >= 0)
            write_step(sink, step, (struct lane){lanes->pid, first_tid + 1 + plane_of(transfer)});
    }
}

void trace_communication(struct sink *sink)
{
    const struct raw_capture *capture = sink->job->capture;
    for (size_t device = 0; device < capture->devices.count; device++) {
        struct device_lanes lanes = {
            device, trace_pid(capture, LAYER_HCCL, &capture->devices.items[device]), {sink->arena}};
        if ((lanes.groups = name_lanes(sink, device, lanes.pid, &lanes.index)))
            sink_rows(sink, capture->steps.count, format_steps, &lanes);
    }
}
