/* The events of a timeline, in the Chrome trace format as msprof writes it. */
#pragma once

#include "output/export/sink.h"

/* Each layer of each device is a process. The numbers are their order in a viewer. */
enum layer {
    LAYER_MSTX = 6,
    LAYER_CANN = 7,
    LAYER_HARDWARE = 14,
    LAYER_FREQUENCY = 15,
    LAYER_HCCL = 16,
    LAYER_MEMORY = 17,
    LAYER_HCCS = 20,
    LAYER_NIC = 21,
    LAYER_ROCE = 22,
    LAYER_PCIE = 23,
    LAYER_HBM = 24,
    LAYER_LLC = 27,
    LAYER_OVERLAP = 31
};

struct lane {
    uint32_t pid;
    int32_t tid;
};

/* `device` is NULL for the host. */
uint32_t trace_pid(const struct raw_capture *capture, enum layer layer, const struct raw_device *device);
void trace_process(struct sink *sink, enum layer layer, const struct raw_device *device, const char *name);
void trace_thread(struct sink *sink, struct lane lane, const char *name);
/* Names the thread "PREFIX tid", unless it has a name already. Not for a batch. */
void trace_thread_once(struct sink *sink, struct lane lane, const char *prefix);

/* An event is: trace_begin, its name, trace_span, any arguments, and trace_end. */
void trace_begin(struct sink *sink);
void trace_span(struct sink *sink, struct lane lane, int64_t start_ns, double duration_ns);
void trace_end(struct sink *sink);
/* In place of trace_span, for events with no duration. */
void trace_moment(struct sink *sink, struct lane lane, int64_t time_ns, const char *phase);
void trace_counter(struct sink *sink, struct lane lane, int64_t time_ns);
/* One end of an arrow from the host to a device. */
void trace_flow(struct sink *sink, struct lane lane, int64_t time_ns, int64_t connection, bool is_end);
void trace_finish(struct sink *sink);

#define INT_ARGUMENT(sink, key, value) (PUT(sink, "\"" key "\":"), put_int(sink, (int64_t)(value)), PUT(sink, ","))
#define REAL_ARGUMENT(sink, key, value) (PUT(sink, "\"" key "\":"), trace_real(sink, value), PUT(sink, ","))
#define NAME_ARGUMENT(sink, key, name) (PUT(sink, "\"" key "\":\""), put_name(sink, name), PUT(sink, "\","))
/* For strings of our own, which need no escapes. NULL is "". */
#define WORD_ARGUMENT(sink, key, word) (PUT(sink, "\"" key "\":\""), trace_word(sink, word), PUT(sink, "\","))
void trace_real(struct sink *sink, double value);
void trace_word(struct sink *sink, const char *word);

/* The layers and lanes that have files of their own. */
void trace_communication(struct sink *sink);
void trace_iterations(struct sink *sink);
void trace_samples(struct sink *sink);
