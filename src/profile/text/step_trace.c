/* StepTraceTime from step_trace_time.csv. Every figure in it, Stage too, is a duration in microseconds. */
#include "profile/text/builder.h"
#include "profile/text/csv.h"
#include "profile/text/overlap_trace.h"

static const struct csv_column COLUMNS[] = {
    {"deviceId", "Device_id", CSV_INT},
    {"step", "Step", CSV_TEXT},
    {"computing", "Computing", CSV_REAL, .is_required = true},
    {"communication_not_overlapped", "Communication(Not Overlapped)", CSV_REAL, .is_required = true},
    {"overlapped", "Overlapped", CSV_REAL},
    {"communication", "Communication", CSV_REAL},
    {"free", "Free", CSV_REAL, .is_required = true},
    {"stage", "Stage", CSV_REAL},
    {"bubble", "Bubble", CSV_REAL},
    {"communication_not_overlapped_and_exclude_receive", "Communication(Not Overlapped and Exclude Receive)", CSV_REAL},
    {"preparing", "Preparing", CSV_REAL},
    {0},
};

static bool build(struct text_profile *profile, struct error *error)
{
    if (profile->location->layout == LAYOUT_MSPROF)
        return overlap_trace_build(profile, error);
    const char *path = text_path(profile, TEXT_STEP_TRACE, error);
    const struct table *steps = path ? csv_read(profile->reading, path, COLUMNS, error) : NULL;
    if (steps)
        text_put(profile, "StepTraceTime", steps);
    return steps != NULL;
}

const struct text_builder step_trace_builder = {{"StepTraceTime"}, build};
