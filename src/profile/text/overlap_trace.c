#include "profile/text/overlap_trace.h"

#include "profile/text/json_stream.h"

enum part { COMPUTING, EXPOSED, COMMUNICATION, FREE, RECEIVE, PARTS };

static enum part part_of(struct scalar name)
{
    static const char *const NAMES[] = {"Computing", "Communication(Not Overlapped)", "Communication", "Free"};
    for (enum part part = COMPUTING; part < RECEIVE; part++)
        if (scalar_is(name, NAMES[part]))
            return part;
    size_t size = strlen("hcom_receive");
    return name.size >= size && !memcmp(name.chars, "hcom_receive", size) ? RECEIVE : PARTS;
}

/* Whole nanoseconds add up exactly in a double. */
static void add_event(struct json_stream *json, double ns[PARTS])
{
    enum part part = PARTS;
    int64_t duration_ns = NULL_INT;
    for (struct scalar key; json_key(json, &key);) {
        if (scalar_is(key, "name"))
            part = part_of(json_scalar(json));
        else if (scalar_is(key, "dur"))
            duration_ns = scalar_ns(json_scalar(json));
    }
    if (part != PARTS && duration_ns != NULL_INT && !json->input->failure)
        ns[part] += (double)duration_ns;
}

/* The exporter joins lists as text, so there may be several, and commas to spare. */
static void add_events(struct json_stream *json, double ns[PARTS])
{
    for (char c; (c = json_peek(json)) == '[' || c == ']' || c == ',' || c == '{';) {
        if (json_enter(json, '{'))
            add_event(json, ns);
        else
            json->input->at++;
    }
}

static bool add_file(struct reading *reading, const char *path, double ns[PARTS], struct error *error)
{
    struct json_stream *json = json_stream_open(reading, path, error);
    if (!json)
        return false;
    if (!json_enter(json, '{')) {
        add_events(json, ns);
    } else {
        for (struct scalar key; json_key(json, &key);)
            for (bool is_list = scalar_is(key, "traceEvents") && json_enter(json, '['); is_list && json_item(json);)
                json_enter(json, '{') ? add_event(json, ns) : (void)json_scalar(json);
    }
    if (json_stream_finish(json, error))
        return true;
    if (json->is_cut_short)
        reading_note(reading, "its timeline was cut short, so its step times may be too low");
    return json->is_cut_short;
}

bool overlap_trace_build(struct text_profile *profile, struct error *error)
{
    double ns[PARTS] = {0};
    for (size_t i = 0; i < profile->files.of[TEXT_TRACE].count; i++)
        if (!add_file(profile->reading, profile->files.of[TEXT_TRACE].paths[i], ns, error))
            return false;
    double whole_ns = ns[COMPUTING] + ns[EXPOSED] + ns[FREE];
    if (whole_ns == 0)
        return true;
    struct table *steps =
        table_new(profile->reading->arena, "StepTraceTime",
                  "step:text, computing:real, communication_not_overlapped:real, overlapped:real, communication:real, "
                  "free:real, stage:real, bubble:real, communication_not_overlapped_and_exclude_receive:real, "
                  "preparing:real");
    TABLE_APPEND(steps, TEXT(NULL), REAL(ns[COMPUTING] / 1e3), REAL(ns[EXPOSED] / 1e3),
                 REAL((ns[COMMUNICATION] - ns[EXPOSED]) / 1e3), REAL(ns[COMMUNICATION] / 1e3), REAL(ns[FREE] / 1e3),
                 REAL((whole_ns - ns[RECEIVE]) / 1e3), REAL(ns[RECEIVE] / 1e3), REAL((ns[EXPOSED] - ns[RECEIVE]) / 1e3),
                 REAL(0));
    text_put(profile, steps->name, steps);
    return true;
}
