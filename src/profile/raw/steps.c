#include "profile/raw/steps.h"

#include "base/bisect.h"
#include "base/intervals.h"

/* The step whose range on the host holds the call that launched the task; the count of steps if there is none. */
static size_t step_of(const struct raw_capture *capture, const struct raw_task *task, const int64_t *starts_ns,
                      const int64_t *ends_ns, size_t count)
{
    const struct raw_launch *launch = launch_of(capture, task);
    if (!launch || launch->connection > capture->apis.count)
        return count;
    const struct raw_api *api = &capture->apis.items[launch->connection - 1];
    size_t begun = ints_count_at_most(starts_ns, count, host_ns(capture, api->begin));
    bool is_inside = begun && host_ns(capture, api->end) <= ends_ns[begun - 1];
    return is_inside && capture->labels.items[api->label].level == LEVEL_NODE ? begun - 1 : count;
}

struct device_steps *device_steps_find(const struct raw_capture *capture, const struct framework *framework)
{
    struct arena *arena = capture->arena;
    size_t count = framework->steps->row_count;
    const int64_t whole[] = {0, INT64_MAX}, *ids = table_ints(framework->steps, "id");
    const int64_t *starts_ns = count ? table_ints(framework->steps, "startNs") : &whole[0];
    const int64_t *ends_ns = count ? table_ints(framework->steps, "endNs") : &whole[1];
    struct device_steps *steps = ARENA_NEW(arena, struct device_steps);
    steps->count = MAX_OF(count, 1);
    steps->items = ARENA_ARRAY(arena, struct device_step, steps->count + 1);
    int64_t first_ns = framework->operators.count ? framework->operators.items[0].start_ns : NULL_INT;
    for (size_t i = 0; i < steps->count; i++)
        steps->items[i] = (struct device_step){count ? text_printf(arena, "%lld", (long long)ids[i]) : NULL, INT64_MAX,
                                               ends_ns[i], count ? starts_ns[i] : first_ns};
    for (size_t i = 0; i < capture->tasks.count; i++) {
        const struct raw_task *task = &capture->tasks.items[i];
        size_t step = step_of(capture, task, starts_ns, ends_ns, steps->count);
        if (step == steps->count)
            continue;
        steps->items[step].start_ns = MIN_OF(steps->items[step].start_ns, task->start_ns);
        steps->items[step].end_ns = MAX_OF(steps->items[step].end_ns, task->end_ns);
    }
    for (size_t i = 0; i < steps->count; i++)
        steps->items[i].start_ns = steps->items[i].start_ns == INT64_MAX ? starts_ns[i] : steps->items[i].start_ns;
    return steps;
}

struct span_list {
    int64_t *starts_ns, *ends_ns;
    size_t count;
};

static struct span_list span_list_create(struct arena *arena, size_t most)
{
    return (struct span_list){ARENA_ARRAY(arena, int64_t, most), ARENA_ARRAY(arena, int64_t, most)};
}

static bool add_if_inside(struct span_list *list, const struct device_step *step, int64_t start_ns, int64_t end_ns)
{
    if (start_ns < step->start_ns || start_ns >= step->end_ns)
        return false;
    list->starts_ns[list->count] = start_ns;
    list->ends_ns[list->count++] = end_ns;
    return true;
}

static struct intervals computing_in(struct arena *scratch, const struct raw_capture *capture,
                                     const struct raw_device *device, const struct device_step *step)
{
    const struct raw_task *task = capture->tasks.items + device->first_task, *end = task + device->task_count;
    for (const struct raw_task *high = end; task < high;) {
        const struct raw_task *middle = task + (high - task) / 2;
        if (middle->start_ns < step->start_ns)
            task = middle + 1;
        else
            high = middle;
    }
    struct span_list list = span_list_create(scratch, (size_t)(end - task));
    for (; task < end && task->start_ns < step->end_ns; task++) {
        const struct raw_kernel *kernel = kernel_of(capture, task);
        if (kernel && !kernel->is_scheduler)
            add_if_inside(&list, step, task->start_ns, task->end_ns);
    }
    return intervals_from(scratch, list.starts_ns, list.ends_ns, list.count);
}

static void add_row(struct table *table, struct arena *scratch, const struct raw_capture *capture,
                    const struct raw_device *device, const struct device_step *step)
{
    struct span_list list = span_list_create(scratch, capture->operators.count);
    double bubble = 0;
    for (size_t i = 0; i < capture->operators.count; i++) {
        const struct raw_operator *op = &capture->operators.items[i];
        if (op->is_shown && capture->calls.items[op->call].device == device->id &&
            add_if_inside(&list, step, op->start_ns, op->end_ns) &&
            text_starts_with(raw_text(capture, op->name), "hcom_receive"))
            bubble += (double)(op->end_ns - op->start_ns);
    }
    struct intervals computing = computing_in(scratch, capture, device, step);
    struct intervals communication = intervals_from(scratch, list.starts_ns, list.ends_ns, list.count);
    struct intervals busy = intervals_union(scratch, computing, communication);
    double span = busy.count ? (double)(busy.items[busy.count - 1].end_ns - busy.items[0].start_ns) : 0;
    double computed = (double)intervals_length(computing), communicated = (double)intervals_length(communication);
    double exposed = (double)intervals_length(busy) - computed;
    double preparing =
        busy.count && step->host_start_ns != NULL_INT ? (double)(busy.items[0].start_ns - step->host_start_ns) : 0;
    TABLE_APPEND(table, INT(device->id), TEXT(step->id), REAL(computed / 1000), REAL(exposed / 1000),
                 REAL((communicated - exposed) / 1000), REAL(communicated / 1000),
                 REAL((span - computed - exposed) / 1000), REAL((span - bubble) / 1000), REAL(bubble / 1000),
                 REAL(MAX_OF(exposed - bubble, 0) / 1000), REAL(preparing / 1000));
}

struct table *device_steps_table(const struct raw_capture *capture, const struct device_steps *steps)
{
    struct table *table = table_new(
        capture->arena, "StepTraceTime",
        "deviceId, step:text, computing:real, communication_not_overlapped:real, overlapped:real, communication:real, "
        "free:real, stage:real, bubble:real, communication_not_overlapped_and_exclude_receive:real, preparing:real");
    struct arena *scratch = arena_temporary(capture->arena);
    for (size_t device = 0; device < capture->devices.count; device++) {
        for (size_t step = 0; capture->devices.items[device].task_count && step < steps->count; step++) {
            add_row(table, scratch, capture, &capture->devices.items[device], &steps->items[step]);
            arena_reset(scratch);
        }
    }
    arena_destroy(scratch);
    return table;
}
