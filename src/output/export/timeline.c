/* msprof_*.json, layer by layer, and msprof_tx_*.json, which has the mstx events alone. */
#include "output/export/trace_events.h"
#include "output/export/writers.h"

static const struct enum_item LEVEL_PREFIXES[] = {{LEVEL_ACL, "AscendCL@"},       {LEVEL_RUNTIME, "Runtime@"},
                                                  {LEVEL_MODEL, "Model@"},        {LEVEL_NODE, "Node@"},
                                                  {LEVEL_HCCL, "Communication@"}, {0}};
static const char *const OVERLAP_NAMES[OVERLAP_TYPES] = {"Computing", "Communication", "Communication(Not Overlapped)",
                                                         "Free"};

static bool is_copy(const struct raw_capture *capture, const struct raw_launch *launch)
{
    return launch && text_is(raw_text(capture, launch->type), "MEMCPY_ASYNC");
}

static struct lane lane_of_api(const struct raw_capture *capture, const struct raw_api *api)
{
    return (struct lane){trace_pid(capture, LAYER_CANN, NULL), (int32_t)api->thread};
}

static bool always_starts_flow(const struct api_label *label)
{
    return label->level == LEVEL_NODE || label->is_event;
}

static void format_apis(struct sink *sink, const void *context, size_t first, size_t end)
{
    const struct raw_capture *capture = context;
    for (size_t i = first; i < end; i++) {
        uint32_t number = capture->shown_apis.items[i];
        const struct raw_api *api = &capture->apis.items[number];
        const struct api_label *label = &capture->labels.items[api->label];
        const char *prefix = enum_name(LEVEL_PREFIXES, label->level);
        struct lane lane = lane_of_api(capture, api);
        int64_t start_ns = host_ns(capture, api->begin);
        trace_begin(sink);
        put_plain(sink, prefix ? prefix : "Api@");
        put_name(sink, label->name);
        trace_span(sink, lane, start_ns, (double)(host_ns(capture, api->end) - start_ns));
        INT_ARGUMENT(sink, "Thread Id", api->thread);
        NAME_ARGUMENT(sink, "Mode", label->family);
        WORD_ARGUMENT(sink, "level", enum_name(ENUM_API_TYPE, label->level));
        NAME_ARGUMENT(sink, "id", label->function);
        NAME_ARGUMENT(sink, "item_id", label->item);
        INT_ARGUMENT(sink, "connection_id", number + 1);
        trace_end(sink);
        if (always_starts_flow(label))
            trace_flow(sink, lane, start_ns, number + 1, false);
    }
}

static void write_apis(struct sink *sink)
{
    const struct raw_capture *capture = sink->job->capture;
    if (capture->shown_apis.count)
        trace_process(sink, LAYER_CANN, NULL, "CANN");
    for (size_t i = 0, last = SIZE_MAX; i < capture->shown_apis.count; i++) {
        const struct raw_api *api = &capture->apis.items[capture->shown_apis.items[i]];
        if (api->thread != last)
            trace_thread_once(sink, lane_of_api(capture, api), "Thread");
        last = api->thread;
    }
    sink_rows(sink, capture->shown_apis.count, format_apis, capture);
}

/* These come apart from their calls, which can so be written before the tasks are known. */
static void write_copy_flows(struct sink *sink)
{
    const struct raw_capture *capture = sink->job->capture;
    bool *starts_copy = ARENA_ZEROS(sink->arena, bool, capture->apis.count);
    for (size_t i = 0; i < capture->tasks.count; i++) {
        const struct raw_launch *launch = launch_of(capture, &capture->tasks.items[i]);
        if (is_copy(capture, launch) && launch->connection <= capture->apis.count)
            starts_copy[launch->connection - 1] = true;
    }
    for (size_t i = 0; i < capture->shown_apis.count; i++) {
        uint32_t number = capture->shown_apis.items[i];
        const struct raw_api *api = &capture->apis.items[number];
        if (starts_copy[number] && !always_starts_flow(&capture->labels.items[api->label]))
            trace_flow(sink, lane_of_api(capture, api), host_ns(capture, api->begin), number + 1, false);
    }
}

static bool is_from_event(const struct raw_capture *capture, const struct raw_launch *launch)
{
    return launch && launch->connection <= capture->apis.count &&
           capture->labels.items[capture->apis.items[launch->connection - 1].label].is_event;
}

static void write_task(struct sink *sink, const struct raw_task *task, struct lane lane)
{
    const struct raw_capture *capture = sink->job->capture;
    const struct raw_launch *launch = launch_of(capture, task);
    const struct raw_kernel *kernel = kernel_of(capture, task);
    bool copies = is_copy(capture, launch);
    trace_begin(sink);
    if (launch)
        put_name(sink, kernel ? kernel->name : task->type);
    else
        PUT(sink, "UNKNOWN");
    trace_span(sink, lane, task->start_ns, task->duration_ns);
    INT_ARGUMENT(sink, "Model Id", launch ? launch->model : UINT32_MAX);
    NAME_ARGUMENT(sink, "Task Type",
                  copies                                     ? task->device_type
                  : kernel && kernel->core_type != NAME_NONE ? kernel->core_type
                                                             : task->type);
    INT_ARGUMENT(sink, "Physic Stream Id", key_stream(task->key));
    INT_ARGUMENT(sink, "Task Id", key_task(task->key));
    INT_ARGUMENT(sink, "Batch Id", key_batch(task->key));
    INT_ARGUMENT(sink, "Subtask Id", key_context(task->key));
    INT_ARGUMENT(sink, "connection_id", launch ? (int64_t)launch->connection : -1);
    if (launch && launch->copy != NO_ROW) {
        const struct raw_copy *copy = &capture->copies.items[launch->copy];
        INT_ARGUMENT(sink, "size(B)", copy->size_bytes);
        REAL_ARGUMENT(sink, "bandwidth(GB/s)",
                      task->duration_ns > 0 ? (double)copy->size_bytes / task->duration_ns : 0);
        WORD_ARGUMENT(sink, "operation", enum_name(ENUM_MEMCPY_OPERATION, copy->operation));
    }
    trace_end(sink);
    if (launch && (kernel || copies || is_from_event(capture, launch)))
        trace_flow(sink, lane, task->start_ns, launch->connection, true);
}

static struct lane lane_of_task(const struct raw_capture *capture, const struct raw_task *task)
{
    return (struct lane){trace_pid(capture, LAYER_HARDWARE, &capture->devices.items[task->device]),
                         key_stream(task->key)};
}

static void format_tasks(struct sink *sink, const void *context, size_t first, size_t end)
{
    const struct raw_capture *capture = context;
    for (const struct raw_task *task = capture->tasks.items + first; task < capture->tasks.items + end; task++)
        if (!task->has_subtasks)
            write_task(sink, task, lane_of_task(capture, task));
}

static void write_tasks(struct sink *sink)
{
    const struct raw_capture *capture = sink->job->capture;
    for (size_t i = 0; i < capture->devices.count; i++)
        if (capture->devices.items[i].task_count)
            trace_process(sink, LAYER_HARDWARE, &capture->devices.items[i], "Ascend Hardware");
    for (size_t i = 0; i < capture->tasks.count; i++)
        if (!capture->tasks.items[i].has_subtasks)
            trace_thread_once(sink, lane_of_task(capture, &capture->tasks.items[i]), "Stream");
    sink_rows(sink, capture->tasks.count, format_tasks, capture);
}

static void write_phases(struct sink *sink)
{
    const struct raw_capture *capture = sink->job->capture;
    for (size_t number = 0; number < capture->devices.count; number++) {
        const struct raw_device *device = &capture->devices.items[number];
        if (device->phases.count && !device->task_count)
            trace_process(sink, LAYER_HARDWARE, device, "Ascend Hardware");
        for (size_t i = 0; i < device->phases.count && sink_ready(sink); i++) {
            const struct kfc_phase *phase = &device->phases.items[i];
            struct lane lane = {trace_pid(capture, LAYER_HARDWARE, device), key_stream(phase->key)};
            trace_thread_once(sink, lane, "Stream");
            trace_begin(sink);
            put_plain(sink, phase->name);
            PUT(sink, " ");
            put_int(sink, phase->turn);
            trace_span(sink, lane, phase->start_ns, phase->duration_ns);
            INT_ARGUMENT(sink, "Physic Stream Id", key_stream(phase->key));
            INT_ARGUMENT(sink, "Task Id", key_task(phase->key));
            trace_end(sink);
        }
    }
}

static void write_frequencies(struct sink *sink)
{
    const struct raw_capture *capture = sink->job->capture;
    for (size_t i = 0; i < capture->frequencies.count; i++) {
        const struct raw_frequency *frequency = &capture->frequencies.items[i];
        const struct raw_device *device = &capture->devices.items[frequency->device];
        if (!i || frequency[-1].device != frequency->device)
            trace_process(sink, LAYER_FREQUENCY, device, "AI Core Freq");
        trace_begin(sink);
        PUT(sink, "AI Core Freq");
        trace_counter(sink, (struct lane){trace_pid(capture, LAYER_FREQUENCY, device), 0}, frequency->time_ns);
        INT_ARGUMENT(sink, "MHz", frequency->mhz);
        trace_end(sink);
    }
}

static void format_overlaps(struct sink *sink, const void *context, size_t first, size_t end)
{
    const struct raw_capture *capture = context;
    for (size_t i = first; i < end; i++) {
        const struct raw_overlap *overlap = &capture->overlaps.items[i];
        uint32_t pid = trace_pid(capture, LAYER_OVERLAP, &capture->devices.items[overlap->device]);
        trace_begin(sink);
        put_plain(sink, OVERLAP_NAMES[overlap->type]);
        trace_span(sink, (struct lane){pid, overlap->type}, overlap->start_ns,
                   (double)(overlap->end_ns - overlap->start_ns));
        trace_end(sink);
    }
}

static void write_overlaps(struct sink *sink)
{
    const struct raw_capture *capture = sink->job->capture;
    for (size_t i = 0; i < capture->overlaps.count; i++) {
        const struct raw_overlap *overlap = &capture->overlaps.items[i];
        const struct raw_device *device = &capture->devices.items[overlap->device];
        if (i && overlap[-1].device == overlap->device)
            continue;
        trace_process(sink, LAYER_OVERLAP, device, "Overlap Analysis");
        for (int32_t type = 0; type < OVERLAP_TYPES; type++)
            trace_thread(sink, (struct lane){trace_pid(capture, LAYER_OVERLAP, device), type}, OVERLAP_NAMES[type]);
    }
    sink_rows(sink, capture->overlaps.count, format_overlaps, capture);
}

static void write_host_mark(struct sink *sink, const struct raw_mark *mark, struct lane lane)
{
    bool has_id = mark->connection >= FIRST_MARK_CONNECTION;
    trace_begin(sink);
    put_name(sink, mark->message);
    trace_span(sink, lane, mark->start_ns, (double)(mark->end_ns - mark->start_ns));
    WORD_ARGUMENT(sink, "event_type", enum_name(ENUM_MSTX_EVENT_TYPE, mark->type));
    if (has_id) {
        NAME_ARGUMENT(sink, "domain", mark->domain);
    } else {
        PUT(sink, "\"Category\":\"");
        put_int(sink, mark->category);
        PUT(sink, "\",");
        INT_ARGUMENT(sink, "Payload_type", mark->payload_type);
        INT_ARGUMENT(sink, "Payload_value", mark->payload);
        INT_ARGUMENT(sink, "Message_type", mark->message_type);
    }
    trace_end(sink);
    if (has_id)
        trace_flow(sink, lane, mark->start_ns, mark->connection, false);
}

static void write_marks(struct sink *sink)
{
    const struct raw_capture *capture = sink->job->capture;
    struct keymap messages = {sink->arena};
    if (capture->marks.count)
        trace_process(sink, LAYER_MSTX, NULL, capture->host.process_name);
    for (size_t i = 0; i < capture->marks.count && sink_ready(sink); i++) {
        const struct raw_mark *mark = &capture->marks.items[i];
        struct lane lane = {trace_pid(capture, LAYER_MSTX, NULL), (int32_t)mark->thread};
        trace_thread_once(sink, lane, "Thread");
        write_host_mark(sink, mark, lane);
        *keymap_at(&messages, (uint64_t)mark->connection) = mark->message;
    }
    for (size_t i = 0; i < capture->device_marks.count && sink_ready(sink); i++) {
        const struct device_mark *mark = &capture->device_marks.items[i];
        const struct raw_device *device = &capture->devices.items[mark->device];
        struct lane lane = {trace_pid(capture, LAYER_HARDWARE, device), mark->stream};
        uint32_t message = keymap_get(&messages, (uint64_t)mark->connection);
        if (!i || mark[-1].device != mark->device)
            trace_process(sink, LAYER_HARDWARE, device, "Ascend Hardware");
        trace_thread_once(sink, lane, "Stream");
        trace_begin(sink);
        put_name(sink, message == NO_ROW ? NAME_NONE : message);
        trace_span(sink, lane, mark->start_ns, (double)(mark->end_ns - mark->start_ns));
        INT_ARGUMENT(sink, "Physic Stream Id", mark->stream);
        INT_ARGUMENT(sink, "Task Id", mark->task);
        trace_end(sink);
        trace_flow(sink, lane, mark->start_ns, mark->connection, true);
    }
}

const struct section TIMELINE_LAYERS[] = {
    {RAW_APIS, write_apis},
    {RAW_RUNS, write_copy_flows},
    {RAW_RUNS, write_tasks},
    {RAW_RUNS, trace_iterations},
    {RAW_OPERATORS, write_phases},
    {RAW_OPERATORS, trace_communication},
    {RAW_RUNS | RAW_MARKS, write_marks},
    {RAW_FREQUENCIES, write_frequencies},
    {RAW_SAMPLES, trace_samples},
    {RAW_OVERLAPS, write_overlaps},
    {0, trace_finish},
    {0},
};

void export_mstx_timeline(struct sink *sink)
{
    write_marks(sink);
    trace_finish(sink);
}
