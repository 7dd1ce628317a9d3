#include "recipes/inference/stated.h"

#include "base/select.h"
#include "base/sort.h"
#include "recipes/diagnosis/thresholds.h"

static const struct need STEP_TRACE = {
    "StepTraceTime", "computing:real, exposed=communication_not_overlapped:real, overlapped:real?, free:real",
    .optional = true};

bool stated_read(struct mapper *mapper, struct stated *stated)
{
    const struct location *location = mapper->location;
    *stated = (struct stated){.steps = table_new(mapper->arena, "steps", STEP_TRACE.columns)};
    if (mapper->job->step_id != EVERY_STEP || location->form != FORM_TEXT)
        return true;
    stated->totals = totals_read(mapper->reading, location);
    /* For msprof, the step trace is worked out from the same events. */
    return location->layout == LAYOUT_MSPROF || (stated->steps = map_read(mapper, &STEP_TRACE));
}

/* NaN unless every step has it. */
static double steps_ns(const struct table *steps, const char *column)
{
    const double *us = table_reals(steps, column);
    double total = steps->row_count ? 0 : NULL_REAL;
    for (size_t row = 0; row < steps->row_count; row++)
        total += us[row] >= 0 && us[row] < 1e12 ? 1000 * us[row] : NULL_REAL;
    return total;
}

static double kernel_ns(const struct table *events)
{
    const int64_t *starts = table_ints(events, "startNs"), *ends = table_ints(events, "endNs");
    const int64_t *classes = table_ints(events, "class");
    double total = 0;
    for (size_t row = 0; row < events->row_count; row++)
        if (classes[row] == OP_COMPUTE || classes[row] == OP_FUSED)
            total += (double)(ends[row] - starts[row]);
    return total;
}

/* The summary's rows with a Class, without those that communicate, since only some summaries list them. */
static struct table *kernels_of(struct arena *arena, const struct total *total)
{
    struct table *rows = table_select(arena, total->rows, NULL);
    const enum op_class *classes = op_classify_rows(arena, rows, "name", NULL, "core");
    const struct text **names = table_add_texts(rows, "Class");
    bool *keep = ARENA_ARRAY(arena, bool, rows->row_count);
    for (size_t row = 0; row < rows->row_count; row++) {
        keep[row] = classes[row] != OP_COMMUNICATION;
        names[row] = text_of(arena, op_class_name(classes[row] == OP_OTHER ? OP_COMPUTE : classes[row]));
    }
    return table_filter(arena, rows, keep);
}

static double total_ns(struct arena *arena, const struct total *total)
{
    const struct table *rows = total->of == TOTAL_OF_KERNELS ? kernels_of(arena, total) : total->rows;
    const int64_t *durations = table_ints(rows, "ns");
    double sum = 0;
    for (size_t row = 0; row < rows->row_count; row++)
        sum += (double)MAX_OF(durations[row], 0);
    return sum;
}

static void check_totals(struct mapper *mapper, const struct stated *stated, const double counted_ns[TOTAL_KINDS],
                         const char *counted, double tolerance)
{
    static const char *const WHAT[TOTAL_KINDS] = {"kernels", "CANN calls", "kernels and collectives"};
    for (const struct total *total = stated->totals.items; total < stated->totals.items + stated->totals.count; total++)
        totals_compare(mapper->reading, WHAT[total->of], total->file, total_ns(mapper->arena, total), counted,
                       counted_ns[total->of], tolerance);
}

void stated_cross_check(struct mapper *mapper, const struct stated *stated, const struct observed *observed,
                        const struct usage *whole, double tolerance)
{
    static const char COUNTED[] = "the events";
    double kernels = kernel_ns(observed->work->events);
    check_totals(mapper, stated, (double[]){kernels, observed->host->api_ns, kernels + whole->of[M_CommunicationNs]},
                 COUNTED, tolerance);
    totals_compare(mapper->reading, "computing", "the step trace", steps_ns(stated->steps, "computing"), COUNTED,
                   whole->of[M_ComputeNs], tolerance);
    totals_compare(mapper->reading, "exposed communication", "the step trace", steps_ns(stated->steps, "exposed"),
                   COUNTED, whole->of[M_ExposedCommunicationNs], tolerance);
}

bool stated_usage(struct mapper *mapper, const struct stated *stated, struct usage *usage)
{

    struct arena *arena = mapper->arena;
    double *of = usage->of;
    if (!stated->steps->row_count && !stated->totals.count)
        return false;
    map_note(mapper,
             "there are only summaries, and no events, so phases, gaps, copies and the host cannot be measured");
    of[M_Steps] = stated->steps->row_count ? (double)stated->steps->row_count : NULL_REAL;
    of[M_ComputeNs] = steps_ns(stated->steps, "computing");
    of[M_ExposedNs] = of[M_ExposedCommunicationNs] = steps_ns(stated->steps, "exposed");
    of[M_OverlappedNs] = steps_ns(stated->steps, "overlapped");
    of[M_IdleNs] = steps_ns(stated->steps, "free");
    of[M_CommunicationNs] = of[M_ExposedCommunicationNs] + (isnan(of[M_OverlappedNs]) ? 0 : of[M_OverlappedNs]);
    of[M_BusyNs] = of[M_ComputeNs] + of[M_ExposedCommunicationNs];
    of[M_WindowNs] = of[M_BusyNs] + of[M_IdleNs];
    double tolerance = threshold_value(table_list_find(mapper->inputs, "thresholds"), "bottleneck.cross_check");
    check_totals(mapper, stated, (double[]){of[M_ComputeNs], NULL_REAL, NULL_REAL}, "the step trace", tolerance);
    for (const struct total *total = stated->totals.items; total < stated->totals.items + stated->totals.count;
         total++) {
        if (total->of != TOTAL_OF_KERNELS)
            continue;
        struct table *top = table_top(arena, kernels_of(arena, total), "-ns, name", TOP_OPERATORS);
        table_add_constant(top, "Rank", INT(mapper->rank));
        table_add_constant(top, "Scope", TEXT(text_of(arena, phase_name(PHASE_ANY))));
        map_emit(mapper, "operators",
                 table_select(arena, top, "Rank, Scope, OpType=name, Class, Count=count, TotalNs=ns"));
        break;
    }
    return true;
}
