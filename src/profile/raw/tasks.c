#include "profile/raw/tasks.h"

struct device_join {
    const struct task_log *log;
    name_id types[2][UINT8_MAX + 1]; /* of tasks and of subtasks; NO_ROW for one that is unknown */
    size_t unlaunched_count;         /* of keys that the host did not record */
};

struct task_join {
    struct raw_capture *capture;
    struct device_join *devices;
    name_id ffts_plus;
};

/* One of the device's launches. */
struct candidate {
    uint32_t launch, next_with_key, run_count;
};

struct task_joiner {
    const struct task_join *join;
    const struct device_join *own;
    struct raw_device *device;
    struct keymap candidate_of_key, id_of_key; /* the second is for tasks that the host did not record */
    struct candidate *candidates;
    size_t unknown_count;
};

static void name_types(struct raw_capture *capture, struct device_join *own, const struct raw_setup *setup)
{
    const struct enum_item *entries = has_hwts(setup) ? ENUM_HWTS_ENTRY : ENUM_QUEUE_ENTRY;
    for (size_t i = 0; i < own->log->tasks.count; i++) {
        const struct logged_task *logged = &own->log->tasks.items[i];
        name_id *name = &own->types[logged->is_subtask][logged->type];
        const struct enum_item *types = logged->is_subtask ? ENUM_SUBTASK : entries;
        if (*name == NAME_NONE)
            *name = enum_name(types, logged->type) ? name_of_enum(&capture->names, types, logged->type) : NO_ROW;
    }
}

struct task_join *tasks_place(struct raw_capture *capture, const struct task_log *logs)
{
    struct task_join *join = ARENA_NEW(capture->arena, struct task_join);
    *join = (struct task_join){capture, ARENA_ZEROS(capture->arena, struct device_join, capture->devices.count),
                               name_of(&capture->names, "FFTS_PLUS")};
    capture->device_mark_type = name_of(&capture->names, "MsTx");
    size_t most = 0;
    for (size_t i = 0; i < capture->devices.count; i++) {
        join->devices[i].log = &logs[i];
        name_types(capture, &join->devices[i], &capture->devices.items[i].setup);
        capture->devices.items[i].first_task = most;
        most += logs[i].tasks.count;
    }
    capture->tasks.items = ARENA_ARRAY(capture->arena, struct raw_task, most);
    return join;
}

static void index_launches(struct task_joiner *joiner, struct arena *scratch)
{
    const struct raw_capture *capture = joiner->join->capture;
    size_t count = 0;
    for (size_t i = 0; i < capture->launches.count; i++)
        count += capture->launches.items[i].device == joiner->device->id;
    joiner->candidates = ARENA_ARRAY(scratch, struct candidate, count);
    keymap_reserve(&joiner->candidate_of_key, count);
    for (size_t i = capture->launches.count; i--;) {
        if (capture->launches.items[i].device != joiner->device->id)
            continue;
        uint32_t *first = keymap_at(&joiner->candidate_of_key, capture->launches.items[i].key);
        joiner->candidates[--count] = (struct candidate){(uint32_t)i, *first};
        *first = (uint32_t)count;
    }
}

/* A key is launched twice only where a flip was lost: a task then belongs to the last launch before it. */
static struct candidate *find_launch(struct task_joiner *joiner, const struct raw_task *task)
{
    const struct raw_capture *capture = joiner->join->capture;
    uint32_t found = keymap_get(&joiner->candidate_of_key, task->key);
    for (uint32_t next; found != NO_ROW && (next = joiner->candidates[found].next_with_key) != NO_ROW;) {
        if (host_ns(capture, capture->launches.items[joiner->candidates[next].launch].time) > task->start_ns)
            break;
        found = *keymap_at(&joiner->candidate_of_key, task->key) = next;
    }
    return found == NO_ROW ? NULL : &joiner->candidates[found];
}

static void add_task(struct task_joiner *joiner, const struct logged_task *logged)
{
    struct raw_capture *capture = joiner->join->capture;
    struct raw_device *device = joiner->device;
    const struct raw_setup *setup = &device->setup;
    struct raw_task *task = &capture->tasks.items[device->first_task + device->task_count];
    *task = (struct raw_task){
        .start_ns = raw_clock_ns(&setup->clock, logged->begin),
        .end_ns = raw_clock_ns(&setup->clock, logged->end),
        .duration_ns = raw_clock_span_ns(&setup->clock, logged->begin, logged->end),
        .key = logged->key,
        .launch = NO_ROW,
        .device_type = joiner->own->types[logged->is_subtask][logged->type],
        .counters = {NO_ROW, NO_ROW},
        .device = (uint16_t)(device - capture->devices.items),
    };
    struct candidate *candidate = find_launch(joiner, task);
    if (candidate) {
        task->id = task->launch = candidate->launch;
        task->run = candidate->run_count++;
    } else {
        uint32_t *id = keymap_at(&joiner->id_of_key, task->key);
        task->id = *id = *id == NO_ROW ? (uint32_t)joiner->id_of_key.count - 1 : *id;
    }
    const struct raw_launch *launch = launch_of(capture, task);
    task->type = launch && launch->type != joiner->join->ffts_plus ? launch->type : task->device_type;
    if (task->device_type == NO_ROW)
        joiner->unknown_count++;
    else if (task->end_ns >= setup->start_ns)
        device->task_count++;
}

static void mark_wrappers(struct arena *scratch, struct raw_task *tasks, size_t count)
{
    struct keymap wrappers = {scratch};
    for (size_t i = 0; i < count; i++)
        if (key_context(tasks[i].key) != UINT32_MAX)
            *keymap_at(&wrappers, key_with_context(tasks[i].key, NO_CONTEXT)) = 0;
    for (size_t i = 0; wrappers.count && i < count; i++)
        tasks[i].has_subtasks =
            key_context(tasks[i].key) == UINT32_MAX && keymap_get(&wrappers, tasks[i].key) != NO_ROW;
}

void tasks_join_device(struct task_join *join, size_t device, struct reading *reading)
{
    struct device_join *own = &join->devices[device];
    if (!own->log->tasks.count)
        return;
    struct arena *scratch = arena_temporary(join->capture->arena);
    struct task_joiner joiner = {join, own, &join->capture->devices.items[device], {scratch}, {scratch}};
    index_launches(&joiner, scratch);
    for (size_t i = 0; i < own->log->tasks.count; i++)
        add_task(&joiner, &own->log->tasks.items[i]);
    own->unlaunched_count = joiner.id_of_key.count;
    arena_reset(scratch);
    mark_wrappers(scratch, join->capture->tasks.items + joiner.device->first_task, joiner.device->task_count);
    if (joiner.unknown_count)
        reading_note(reading, "%s: tasks left out for being of an unknown type: %zu", joiner.device->setup.name,
                     joiner.unknown_count);
    arena_destroy(scratch);
}

void tasks_gather(struct task_join *join)
{
    struct raw_capture *capture = join->capture;
    capture->task_id_count = capture->launches.count;
    for (size_t number = 0; number < capture->devices.count; number++) {
        struct raw_device *device = &capture->devices.items[number];
        const struct device_join *own = &join->devices[number];
        struct raw_task *tasks = capture->tasks.items + capture->tasks.count;
        if (device->first_task != capture->tasks.count)
            memmove(tasks, capture->tasks.items + device->first_task, device->task_count * sizeof *tasks);
        device->first_task = capture->tasks.count;
        capture->tasks.count += device->task_count;
        for (size_t i = 0; own->unlaunched_count && i < device->task_count; i++)
            tasks[i].id += tasks[i].launch == NO_ROW ? (uint32_t)capture->task_id_count : 0;
        capture->task_id_count += own->unlaunched_count;
        for (size_t i = 0; i < own->log->marks.count; i++)
            if (own->log->marks.items[i].start_ns >= device->setup.start_ns)
                ARENA_PUSH(capture->arena, capture->device_marks.items, capture->device_marks.count,
                           own->log->marks.items[i]);
        device->trace = iterations_find(capture->arena, &device->setup, own->log->points.items, own->log->points.count);
    }
}
