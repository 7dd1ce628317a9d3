#include "profile/raw/tasks.h"

struct task_joiner {
    struct raw_capture *capture;
    struct keymap launch_of_key, id_of_key; /* the second is for tasks that the host did not record */
    uint32_t *next_with_key, *run_counts;   /* for each launch */
    name_id ffts_plus;
    size_t unknown_count;
};

/* A key is launched twice only where a flip was lost: a task then belongs to the last launch before it. */
static uint32_t find_launch(struct task_joiner *joiner, const struct raw_task *task)
{
    const struct raw_capture *capture = joiner->capture;
    uint32_t launch = keymap_get(&joiner->launch_of_key, task->key);
    for (uint32_t next; launch != NO_ROW && (next = joiner->next_with_key[launch]) != NO_ROW;) {
        if (host_ns(capture, capture->launches.items[next].time) > task->start_ns)
            break;
        launch = *keymap_at(&joiner->launch_of_key, task->key) = next;
    }
    return launch;
}

static void add_task(struct task_joiner *joiner, size_t device, const struct logged_task *logged)
{
    struct raw_capture *capture = joiner->capture;
    const struct raw_setup *setup = &capture->devices.items[device].setup;
    const struct enum_item *types = logged->is_subtask ? ENUM_SUBTASK : ENUM_QUEUE_ENTRY;
    struct raw_task task = {
        .start_ns = raw_clock_ns(&setup->clock, logged->begin),
        .end_ns = raw_clock_ns(&setup->clock, logged->end),
        .duration_ns = raw_clock_span_ns(&setup->clock, logged->begin, logged->end),
        .key = logged->key,
        .device_type = name_of_enum(&capture->names, types, logged->type),
        .counters = {NO_ROW, NO_ROW},
        .device = (uint16_t)device,
    };
    task.id = task.launch = find_launch(joiner, &task);
    const struct raw_launch *launch = launch_of(capture, &task);
    task.type = launch && launch->type != joiner->ffts_plus ? launch->type : task.device_type;
    if (launch) {
        task.run = joiner->run_counts[task.launch]++;
    } else {
        uint32_t *id = keymap_at(&joiner->id_of_key, task.key);
        task.id = *id = *id == NO_ROW ? (uint32_t)capture->task_id_count++ : *id;
    }
    if (!enum_name(types, logged->type))
        joiner->unknown_count++;
    else if (task.end_ns >= setup->start_ns)
        capture->tasks.items[capture->tasks.count++] = task;
}

static void mark_wrappers(struct arena *scratch, struct raw_task *tasks, size_t count)
{
    struct keymap wrappers = {scratch};
    for (size_t i = 0; i < count; i++)
        if (key_context(tasks[i].key) != UINT32_MAX)
            *keymap_at(&wrappers, key_with_context(tasks[i].key, NO_CONTEXT)) = 0;
    for (size_t i = 0; i < count; i++)
        tasks[i].has_subtasks = keymap_get(&wrappers, tasks[i].key) != NO_ROW;
}

static void join_device(struct task_joiner *joiner, size_t number, const struct task_log *log)
{
    struct raw_capture *capture = joiner->capture;
    struct raw_device *device = &capture->devices.items[number];
    struct arena *scratch = arena_temporary(capture->arena);
    joiner->launch_of_key = joiner->id_of_key = (struct keymap){scratch};
    joiner->unknown_count = 0;
    keymap_reserve(&joiner->launch_of_key, MIN_OF(log->tasks.count, capture->launches.count));
    for (size_t i = capture->launches.count; i--;) {
        if (capture->launches.items[i].device != device->id)
            continue;
        uint32_t *first = keymap_at(&joiner->launch_of_key, capture->launches.items[i].key);
        joiner->next_with_key[i] = *first;
        *first = (uint32_t)i;
    }
    device->first_task = capture->tasks.count;
    for (size_t i = 0; i < log->tasks.count; i++)
        add_task(joiner, number, &log->tasks.items[i]);
    device->task_count = capture->tasks.count - device->first_task;
    mark_wrappers(scratch, capture->tasks.items + device->first_task, device->task_count);
    if (joiner->unknown_count)
        reading_note(capture->reading, "%s: tasks left out for being of an unknown type: %zu", device->setup.name,
                     joiner->unknown_count);
    for (size_t i = 0; i < log->marks.count; i++)
        if (log->marks.items[i].start_ns >= device->setup.start_ns)
            ARENA_PUSH(capture->arena, capture->device_marks.items, capture->device_marks.count, log->marks.items[i]);
    arena_destroy(scratch);
}

void tasks_join(struct raw_capture *capture, const struct task_log *logs)
{
    struct arena *scratch = arena_temporary(capture->arena);
    struct task_joiner joiner = {
        .capture = capture,
        .next_with_key = ARENA_ARRAY(scratch, uint32_t, capture->launches.count),
        .run_counts = ARENA_ZEROS(scratch, uint32_t, capture->launches.count),
        .ffts_plus = name_of(&capture->names, "FFTS_PLUS"),
    };
    size_t most = 0;
    for (size_t i = 0; i < capture->devices.count; i++)
        most += logs[i].tasks.count;
    capture->tasks.items = ARENA_ARRAY(capture->arena, struct raw_task, most);
    capture->task_id_count = capture->launches.count;
    capture->device_mark_type = name_of(&capture->names, "MsTx");
    for (size_t i = 0; i < capture->devices.count; i++)
        join_device(&joiner, i, &logs[i]);
    arena_destroy(scratch);
}
