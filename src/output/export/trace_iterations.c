/* The timeline's step trace: in the layer of the hardware, a lane for each graph. */
#include "output/export/trace_events.h"

enum { FIRST_MODEL_LANE = 70000 };

static struct lane lane_of(struct sink *sink, struct keymap *named, const struct raw_device *device, uint32_t model)
{
    struct lane lane = {trace_pid(sink->job->capture, LAYER_HARDWARE, device), (int32_t)(model + FIRST_MODEL_LANE)};
    uint32_t *seen = keymap_at(named, model);
    if (*seen == NO_ROW && named->count == 1)
        trace_process(sink, LAYER_HARDWARE, device, "Ascend Hardware");
    if (*seen == NO_ROW)
        trace_thread(sink, lane, arena_printf(sink->arena, "Step Trace(Model ID:%u)", model));
    *seen = 0;
    return lane;
}

static void begin_numbered(struct sink *sink, const char *name, uint32_t number)
{
    trace_begin(sink);
    put_plain(sink, name);
    put_int(sink, number);
}

static void put_category(struct sink *sink, const char *category)
{
    PUT(sink, "\",\"cat\":\"");
    put_plain(sink, category);
}

static void put_moment(struct sink *sink, const char *key, int64_t time_ns)
{
    PUT(sink, "\"");
    put_plain(sink, key);
    PUT(sink, "\":\"");
    if (time_ns)
        put_thousandths(sink, time_ns);
    else
        PUT(sink, "N/A");
    PUT(sink, "\",");
}

static void begin_part(struct sink *sink, struct lane lane, const struct raw_iteration *iteration, const char *name,
                       const char *category, int64_t start_ns, int64_t end_ns)
{
    begin_numbered(sink, name, iteration->index);
    put_category(sink, category);
    trace_span(sink, lane, start_ns, (double)(end_ns - start_ns));
    INT_ARGUMENT(sink, "Iteration ID", iteration->index);
}

/* The wait for data is drawn as an arrow from one iteration to the next. */
static void begin_wait(struct sink *sink, struct lane lane, uint32_t index, const char *phase, int64_t time_ns)
{
    begin_numbered(sink, "Data_aug Bound ", index);
    put_category(sink, "Data_aug Bound");
    PUT(sink, "\",\"id\":\"Data_aug Bound ");
    put_int(sink, lane.pid);
    PUT(sink, "_");
    put_int(sink, lane.tid);
    trace_moment(sink, lane, time_ns, phase);
}

static void write_iteration(struct sink *sink, struct lane lane, const struct raw_iteration *it)
{
    begin_part(sink, lane, it, "Iteration ", "Iteration Time", it->start_ns, it->end_ns);
    put_moment(sink, "FP Start", it->forward_ns);
    put_moment(sink, "BP End", it->backward_ns);
    put_moment(sink, "Iteration End", it->end_ns);
    REAL_ARGUMENT(sink, "Iteration Time(us)", (double)(it->end_ns - it->start_ns) / 1000);
    trace_end(sink);
    if (!it->forward_ns || !it->backward_ns)
        return;
    begin_part(sink, lane, it, "FP_BP Time ", "FP_BP Time", it->forward_ns, it->backward_ns);
    put_moment(sink, "FP Start", it->forward_ns);
    put_moment(sink, "BP End", it->backward_ns);
    REAL_ARGUMENT(sink, "FP_BP Time(us)", (double)(it->backward_ns - it->forward_ns) / 1000);
    trace_end(sink);
    begin_part(sink, lane, it, "Iteration Refresh ", "Iteration Refresh", it->backward_ns, it->end_ns);
    put_moment(sink, "BP End", it->backward_ns);
    put_moment(sink, "Iteration End", it->end_ns);
    REAL_ARGUMENT(sink, "Iteration Refresh(us)", (double)(it->end_ns - it->backward_ns) / 1000);
    trace_end(sink);
    begin_wait(sink, lane, it->index - 1, "t", it->forward_ns);
    INT_ARGUMENT(sink, "Iteration ID", it->index);
    trace_end(sink);
    begin_wait(sink, lane, it->index, "s", it->backward_ns + it->wait_ns / 2);
    REAL_ARGUMENT(sink, "Data_aug Bound(us)", (double)it->wait_ns / 1000);
    trace_end(sink);
}

static void write_fetch(struct sink *sink, struct lane lane, const struct traced_stretch *fetch)
{
    trace_begin(sink);
    PUT(sink, "GetNext");
    put_category(sink, "GetNext Time");
    trace_span(sink, lane, fetch->start_ns, (double)(fetch->end_ns - fetch->start_ns));
    put_moment(sink, "GetNext Start", fetch->start_ns);
    put_moment(sink, "GetNext End", fetch->end_ns);
    REAL_ARGUMENT(sink, "GetNext Time(us)", (double)(fetch->end_ns - fetch->start_ns) / 1000);
    trace_end(sink);
}

static void write_reduce(struct sink *sink, struct lane lane, const struct traced_stretch *reduce, int64_t number)
{
    begin_numbered(sink, "Reduce_", reduce->index);
    PUT(sink, "_");
    put_int(sink, number);
    put_category(sink, "Reduce");
    trace_span(sink, lane, reduce->start_ns, (double)(reduce->end_ns - reduce->start_ns));
    INT_ARGUMENT(sink, "Iteration ID", reduce->index);
    for (int is_end = 0; is_end <= 1; is_end++) {
        put_plain(sink, is_end ? "\"Reduce End " : "\"Reduce Start ");
        put_int(sink, number);
        PUT(sink, "\":\"");
        put_int(sink, is_end ? reduce->end_ns : reduce->start_ns);
        PUT(sink, "\",");
    }
    trace_end(sink);
}

void trace_iterations(struct sink *sink)
{
    const struct raw_capture *capture = sink->job->capture;
    int64_t reduce_count = 0;
    for (size_t number = 0; number < capture->devices.count; number++) {
        const struct raw_device *device = &capture->devices.items[number];
        struct keymap named = {sink->arena};
        for (size_t i = 0; i < device->trace.iterations.count && sink_ready(sink); i++) {
            const struct raw_iteration *iteration = &device->trace.iterations.items[i];
            if (iteration->start_ns >= device->setup.start_ns)
                write_iteration(sink, lane_of(sink, &named, device, iteration->model), iteration);
        }
        for (size_t i = 0; i < device->trace.stretches.count && sink_ready(sink); i++) {
            const struct traced_stretch *stretch = &device->trace.stretches.items[i];
            if (stretch->start_ns < device->setup.start_ns || stretch->end_ns < stretch->start_ns)
                continue;
            if (stretch->is_fetch)
                write_fetch(sink, lane_of(sink, &named, device, stretch->model), stretch);
            else
                write_reduce(sink, lane_of(sink, &named, device, stretch->model), stretch, reduce_count++);
        }
    }
}
