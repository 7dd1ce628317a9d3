#include "recipes/diagnosis/cluster/summaries.h"

#include "base/aggregate.h"
#include "base/convert.h"
#include "base/join.h"
#include "base/number.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/timed_events.h"

static const struct need OPERATOR_TIMES = {
    "CommAnalyzerTime",
    "name=hccl_op_name:text, GroupName=group_name:text, us=start_timestamp:real, ms=elapse_time:real, label=step:text?",
    .optional = true};
static const struct need STEP_TOTALS = {
    "StepTraceTime", "label=step:text?, computing:real, exposed=communication_not_overlapped:real, free:real",
    .optional = true};

int64_t step_of_label(const struct text *label)
{
    const char *digits = text_starts_with(label, "step") ? label->chars + strlen("step") : text_chars(label);
    int64_t id;
    return number_parse_int(digits, strlen(digits), &id) && id >= 0 ? id : WHOLE_CAPTURE;
}

static int64_t scaled_ns(struct arena *arena, double value, double unit_ns)
{
    return fabs(value * unit_ns) < 0x1p62 ? convert_real(arena, round(value * unit_ns), COLUMN_INT).i : NULL_INT;
}

struct table *summaries_operators(struct mapper *mapper)
{
    struct table *times = map_read(mapper, &OPERATOR_TIMES);
    if (!times)
        return NULL;
    times = table_where(mapper->arena, times, "name", text_starts_with, "hcom");
    const double *us = table_reals(times, "us"), *ms = table_reals(times, "ms");
    const struct text **labels = table_texts(times, "label");
    int64_t *starts = table_add_ints(times, "startNs"), *ends = table_add_ints(times, "endNs");
    int64_t *steps = table_add_ints(times, "step");
    for (size_t row = 0; row < times->row_count; row++) {
        int64_t duration = scaled_ns(mapper->arena, ms[row], 1e6);
        starts[row] = scaled_ns(mapper->arena, us[row], 1e3);
        ends[row] = duration == NULL_INT || starts[row] == NULL_INT ? NULL_INT : starts[row] + duration;
        steps[row] = step_of_label(labels[row]);
    }
    table_add_ints(times, "opId");
    table_add_ints(times, "count");
    table_add_ints(times, "retry");
    return times;
}

struct table *summaries_infer_steps(struct mapper *mapper, struct interval whole, int64_t middle_ns)
{
    struct arena *arena = mapper->arena;
    const struct table *times = summaries_operators(mapper), *totals = times ? map_read(mapper, &STEP_TOTALS) : NULL;
    if (!totals)
        return NULL;
    times = table_between(arena, times, "endNs", middle_ns - DAY_NS / 2, whole.end_ns);
    times = table_sort(arena, table_aggregate(arena, times, "step", "endNs=max(endNs)"), "endNs");
    struct table *steps = table_new(arena, "steps", "step, startNs, endNs");
    int64_t start = whole.start_ns;
    for (size_t row = 0; row < times->row_count; row++) {
        int64_t end = row + 1 == times->row_count ? whole.end_ns : MAX_OF(table_ints(times, "endNs")[row], start);
        TABLE_APPEND(steps, INT(table_ints(times, "step")[row]), INT(start), INT(end));
        start = end;
    }
    if (!steps->row_count)
        TABLE_APPEND(steps,
                     INT(totals->row_count == 1 ? step_of_label(table_texts(totals, "label")[0]) : WHOLE_CAPTURE),
                     INT(whole.start_ns), INT(whole.end_ns));
    return steps;
}

bool summaries_add_totals(struct mapper *mapper, struct activity *activity)
{
    static const char *const COLUMNS[][2] = {{"computeNs", "computing"}, {"exposedNs", "exposed"}, {"freeNs", "free"}};
    struct arena *arena = mapper->arena;
    struct table *totals = map_read(mapper, &STEP_TOTALS), *steps = activity->steps;
    if (!totals)
        return false;
    int64_t *ids = table_add_ints(totals, "step");
    for (size_t row = 0; row < totals->row_count; row++)
        ids[row] = step_of_label(table_texts(totals, "label")[row]);
    const uint32_t *found = table_lookup(arena, steps, totals, "step");
    bool is_whole = true;
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++) {
        int64_t *ns = table_add_ints(steps, COLUMNS[i][0]);
        for (size_t row = 0; row < steps->row_count; row++) {
            ns[row] =
                found[row] == NO_ROW ? NULL_INT : scaled_ns(arena, table_reals(totals, COLUMNS[i][1])[found[row]], 1e3);
            is_whole &= ns[row] >= 0 && ns[row] < DAY_NS;
        }
    }
    activity->detail = is_whole ? DETAIL_STEP_TOTALS : DETAIL_ARRIVALS;
    return true;
}
