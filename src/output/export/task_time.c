/* task_time_*.csv: a row for each task. */
#include "output/export/csv_cells.h"
#include "output/export/writers.h"

struct timed_tasks {
    const struct raw_task *tasks;
    struct keymap firsts; /* the keys of the subtasks with context 0 */
};

/* A task with subtasks is listed as its subtask 0 if it has one. Without, msprof lists them all. */
static void format_times(struct sink *sink, const void *context, size_t first, size_t end)
{
    const struct raw_capture *capture = sink->job->capture;
    const struct timed_tasks *timed = context;
    for (const struct raw_task *task = timed->tasks + first; task < timed->tasks + end && sink_ready(sink); task++) {
        if (key_context(task->key) && keymap_get(&timed->firsts, key_with_context(task->key, 0)) != NO_ROW)
            continue;
        const struct raw_launch *launch = launch_of(capture, task);
        const struct raw_kernel *kernel = kernel_of(capture, task);
        INT_CELL(sink, capture->devices.items[task->device].id);
        NAME_CELL(sink, launch ? launch->binary : NAME_NONE);
        NAME_CELL(sink, kernel && kernel->core_type != NAME_NONE ? kernel->core_type : task->type);
        INT_CELL(sink, key_stream(task->key));
        INT_CELL(sink, key_task(task->key));
        DURATION_CELL(sink, (int64_t)task->duration_ns);
        TIME_CELL(sink, task->start_ns);
        TIME_CELL(sink, task->end_ns);
        end_row(sink);
    }
}

void export_task_time(struct sink *sink)
{
    const struct raw_capture *capture = sink->job->capture;
    if (capture->tasks.count)
        PUT(sink, "Device_id,kernel_name,kernel_type,stream_id,task_id,task_time(us),task_start(us),task_stop(us)\n");
    for (size_t number = 0; number < capture->devices.count; number++) {
        const struct raw_device *device = &capture->devices.items[number];
        struct arena *scratch = arena_temporary(sink->arena);
        struct timed_tasks timed = {capture->tasks.items + device->first_task, {scratch}};
        for (size_t i = 0; i < device->task_count; i++)
            if (key_context(timed.tasks[i].key) == 0)
                *keymap_at(&timed.firsts, timed.tasks[i].key) = 0;
        sink_rows(sink, device->task_count, format_times, &timed);
        arena_destroy(scratch);
    }
}
