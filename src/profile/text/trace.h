/* The events of a Chrome trace, one at a time, in constant memory.
 *
 * The file is an array of events, or an object with one under "traceEvents". Exporters join pieces as text, so
 * brackets and commas between events may be missing or spare, and the file may stop anywhere: every whole event is
 * used, with one note. Damage inside an event is an error. */
#pragma once

#include "profile/text/json_stream.h"

enum { MOST_TRACE_ARGS = 32 };

/* It lasts until the visitor returns. Numbers that are absent are null. */
struct trace_event {
    char phase; /* a B and its E come as one X, with the args of both */
    struct scalar name, category, id;
    int64_t pid, tid; /* where the file has a string, a negative hash of it */
    int64_t start_ns, end_ns;
    struct scalar args[MOST_TRACE_ARGS]; /* in the order asked for */
};

typedef void trace_visitor(void *context, const struct trace_event *event);

/* `arg_names` ends with NULL. JSON that holds no event is an error of kind ERROR_LACKING. */
bool trace_read(struct reading *reading, const char *path, const char *const *arg_names, trace_visitor *visit,
                void *context, struct error *error);
