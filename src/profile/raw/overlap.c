#include "profile/raw/overlap.h"

#include "base/intervals.h"

/* Tasks of these types do not stretch the time that can be free. */
static bool is_outside_span(const struct text *type)
{
    static const char *const TYPES[] = {"KERNEL_AICORE",  "KERNEL_AIVEC",     "FFTS_PLUS",        "KERNEL_MIX_AIC",
                                        "KERNEL_MIX_AIV", "PROFILING_ENABLE", "PROFILING_DISABLE"};
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        if (text_is(type, TYPES[i]))
            return true;
    return false;
}

static void stretch(struct interval *span, int64_t start_ns, int64_t end_ns)
{
    *span = (struct interval){MIN_OF(span->start_ns, start_ns), MAX_OF(span->end_ns, end_ns)};
}

static struct intervals computing_of(struct arena *scratch, const struct raw_capture *capture, size_t number,
                                     struct interval *span)
{
    const struct raw_device *device = &capture->devices.items[number];
    struct intervals set = {ARENA_ARRAY(scratch, struct interval, device->task_count), 0};
    for (size_t i = 0; i < device->task_count; i++) {
        const struct raw_task *task = &capture->tasks.items[device->first_task + i];
        const struct raw_kernel *kernel = kernel_of(capture, task);
        const struct text *name = kernel ? raw_text(capture, kernel->name) : NULL;
        int64_t end_ns = task->start_ns + (int64_t)task->duration_ns;
        bool computes = kernel && !kernel->is_scheduler && !text_ends_with(name, "AivKernel");
        if (computes || task->launch == NO_ROW || !is_outside_span(raw_text(capture, launch_of(capture, task)->type)))
            stretch(span, task->start_ns, end_ns);
        if (computes && set.count && set.items[set.count - 1].end_ns >= task->start_ns)
            stretch(&set.items[set.count - 1], task->start_ns, end_ns);
        else if (computes && end_ns > task->start_ns)
            set.items[set.count++] = (struct interval){task->start_ns, end_ns};
    }
    return set;
}

static struct intervals communication_of(struct arena *scratch, const struct raw_capture *capture, size_t number,
                                         struct interval *span)
{
    int64_t *starts_ns = ARENA_ARRAY(scratch, int64_t, capture->operators.count);
    int64_t *ends_ns = ARENA_ARRAY(scratch, int64_t, capture->operators.count);
    size_t count = 0;
    for (size_t i = 0; i < capture->operators.count; i++) {
        const struct raw_operator *op = &capture->operators.items[i];
        if (op->is_shown && capture->calls.items[op->call].device == capture->devices.items[number].id) {
            stretch(span, starts_ns[count] = op->start_ns, ends_ns[count] = op->end_ns);
            count++;
        }
    }
    return intervals_from(scratch, starts_ns, ends_ns, count);
}

void overlaps_find(struct raw_capture *capture)
{
    size_t most = 3 * capture->tasks.count + 3 * capture->operators.count + capture->devices.count;
    capture->overlaps.items = ARENA_ARRAY(capture->arena, struct raw_overlap, most);
    for (size_t device = 0; device < capture->devices.count; device++) {
        struct arena *scratch = arena_temporary(capture->arena);
        struct interval span = {INT64_MAX, 0};
        struct intervals sets[OVERLAP_TYPES];
        sets[OVERLAP_COMPUTE] = computing_of(scratch, capture, device, &span);
        sets[OVERLAP_COMMUNICATION] = communication_of(scratch, capture, device, &span);
        sets[OVERLAP_EXPOSED] = intervals_subtract(scratch, sets[OVERLAP_COMMUNICATION], sets[OVERLAP_COMPUTE]);
        sets[OVERLAP_FREE] =
            intervals_subtract(scratch, (struct intervals){&span, span.start_ns < span.end_ns},
                               intervals_union(scratch, sets[OVERLAP_COMPUTE], sets[OVERLAP_COMMUNICATION]));
        for (enum overlap_type type = 0; type < OVERLAP_TYPES; type++)
            for (size_t i = 0; i < sets[type].count; i++)
                capture->overlaps.items[capture->overlaps.count++] = (struct raw_overlap){
                    sets[type].items[i].start_ns, sets[type].items[i].end_ns, (uint16_t)device, (uint16_t)type};
        arena_destroy(scratch);
    }
}
