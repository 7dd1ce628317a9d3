#include "profile/text/overlap_trace.h"

#include "profile/text/trace.h"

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
static void add_event(void *context, const struct trace_event *event)
{
    double *ns = context;
    enum part part = part_of(event->name);
    int64_t duration_ns;
    if (part != PARTS && event->start_ns != NULL_INT && event->end_ns != NULL_INT &&
        !__builtin_sub_overflow(event->end_ns, event->start_ns, &duration_ns))
        ns[part] += (double)duration_ns;
}

bool overlap_trace_build(struct text_profile *profile, struct error *error)
{
    double ns[PARTS] = {0};
    for (size_t i = 0; i < profile->files.of[TEXT_TRACE].count; i++)
        if (!trace_read(profile->reading, profile->files.of[TEXT_TRACE].paths[i], (const char *[]){NULL}, add_event, ns,
                        error) &&
            error->kind != ERROR_LACKING) /* a slice with no events */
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
