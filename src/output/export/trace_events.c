#include "output/export/trace_events.h"

#include <stdio.h>

#include "output/export/writers.h"

enum { HOST_NUMBER = 31 };

void trace_escape(struct buffer *json, const char *chars, size_t size)
{
    for (const char *c = chars; c < chars + size; c++) {
        if ((unsigned char)*c < ' ')
            buffer_printf(json, "\\u%04x", *c);
        else if (*c == '"' || *c == '\\')
            buffer_printf(json, "\\%c", *c);
        else
            buffer_append(json, c, 1);
    }
}

uint32_t trace_pid(const struct raw_capture *capture, enum layer layer, const struct raw_device *device)
{
    return (uint32_t)(device ? device->setup.pid : capture->host.pid) << 10 | layer << 5 |
           (device ? device->id : HOST_NUMBER);
}

void trace_begin(struct sink *sink)
{
    sink_ready(sink);
    *sink->at = sink_is_empty(sink) ? '[' : ',';
    sink->at++;
    PUT(sink, "{\"name\":\"");
}

void trace_finish(struct sink *sink)
{
    if (!sink_is_empty(sink))
        PUT(sink, "]");
}

static void put_lane(struct sink *sink, struct lane lane)
{
    PUT(sink, "\",\"pid\":");
    put_int(sink, lane.pid);
    PUT(sink, ",\"tid\":");
    put_int(sink, lane.tid);
}

static void put_time(struct sink *sink, int64_t time_ns)
{
    PUT(sink, ",\"ts\":\"");
    put_thousandths(sink, time_ns);
    PUT(sink, "\"");
}

void trace_span(struct sink *sink, struct lane lane, int64_t start_ns, double duration_ns)
{
    put_lane(sink, lane);
    put_time(sink, start_ns);
    PUT(sink, ",\"dur\":");
    put_rounded(sink, duration_ns / 1000, 1);
    PUT(sink, ",\"ph\":\"X\",\"args\":{");
}

void trace_moment(struct sink *sink, struct lane lane, int64_t time_ns, const char *phase)
{
    put_lane(sink, lane);
    put_time(sink, time_ns);
    PUT(sink, ",\"ph\":\"");
    put_plain(sink, phase);
    PUT(sink, "\",\"args\":{");
}

void trace_counter(struct sink *sink, struct lane lane, int64_t time_ns)
{
    trace_moment(sink, lane, time_ns, "C");
}

void trace_end(struct sink *sink)
{
    sink->at -= sink->at[-1] == ',';
    PUT(sink, "}}");
}

void trace_real(struct sink *sink, double value)
{
    sink->at += number_format_real(sink->at, isfinite(value) ? value : 0);
}

void trace_word(struct sink *sink, const char *word)
{
    put_plain(sink, word ? word : "");
}

void trace_flow(struct sink *sink, struct lane lane, int64_t time_ns, int64_t connection, bool is_end)
{
    bool is_mstx = connection >= FIRST_MARK_CONNECTION;
    char id[NUMBER_SIZE];
    size_t size = number_format_int(id, is_mstx ? connection : (int64_t)(((uint64_t)connection << 32) & INT64_MAX));
    trace_begin(sink);
    put_plain(sink, is_mstx ? "MsTx_" : "HostToDevice");
    put_bytes(sink, id, size);
    put_lane(sink, lane);
    put_plain(sink, is_end ? ",\"ph\":\"f\"" : ",\"ph\":\"s\"");
    put_plain(sink, is_mstx ? ",\"cat\":\"MsTx\",\"id\":\"" : ",\"cat\":\"HostToDevice\",\"id\":\"");
    put_bytes(sink, id, size);
    PUT(sink, "\"");
    put_time(sink, time_ns);
    put_plain(sink, is_end ? ",\"bp\":\"e\"}" : "}");
}

/* With no `value`, it gives the place in the order. */
static void put_metadata(struct sink *sink, struct lane lane, const char *name, const char *key, const char *value,
                         int64_t place)
{
    trace_begin(sink);
    put_plain(sink, name);
    put_lane(sink, lane);
    PUT(sink, ",\"ph\":\"M\",\"args\":{\"");
    put_plain(sink, key);
    PUT(sink, "\":");
    if (value) {
        PUT(sink, "\"");
        put_quoted(sink, value);
        PUT(sink, "\"");
    } else {
        put_int(sink, place);
    }
    trace_end(sink);
}

void trace_process(struct sink *sink, enum layer layer, const struct raw_device *device, const char *name)
{
    struct lane lane = {trace_pid(sink->job->capture, layer, device), 0};
    put_metadata(sink, lane, "process_name", "name", name, 0);
    put_metadata(sink, lane, "process_labels", "labels",
                 device ? arena_printf(sink->arena, "NPU %u", device->id) : "CPU", 0);
    put_metadata(sink, lane, "process_sort_index", "sort_index", NULL, layer);
}

void trace_thread(struct sink *sink, struct lane lane, const char *name)
{
    put_metadata(sink, lane, "thread_name", "name", name, 0);
    put_metadata(sink, lane, "thread_sort_index", "sort_index", NULL, lane.tid);
}

void trace_thread_once(struct sink *sink, struct lane lane, const char *prefix)
{
    uint32_t *seen = keymap_at(&sink->named, (uint64_t)lane.pid << 32 | (uint32_t)lane.tid);
    if (*seen == NO_ROW)
        trace_thread(sink, lane, arena_printf(sink->arena, "%s %d", prefix, lane.tid));
    *seen = 0;
}
