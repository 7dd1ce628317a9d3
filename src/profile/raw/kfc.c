#include "profile/raw/kfc.h"

#include <stdlib.h>

#include "profile/raw/operators.h"
#include "profile/raw/order.h"

/* Lists of the items with one key, in order. Walking a list consumes it. */
struct chains {
    struct keymap heads, tails;
    uint32_t *next;
};

/* A run of a kernel, and the time in which the small tasks that it queued end. */
struct window {
    int64_t start_ns, end_ns;
    const struct raw_task *kernel;
    const struct kfc_operator *info;
    uint64_t group;
    bool is_hccl;
};

struct ended_task {
    int64_t end_ns;
    uint32_t task;
};

/* What carries over from one operator of a group to the next. */
struct group {
    uint32_t main_stream, plane_count;
    uint32_t last_launch;
    int64_t sequence;
};

struct kfc_joiner {
    struct raw_capture *capture;
    struct arena *scratch;
    const struct kfc_streams *streams;
    struct keymap small_streams, outer_of_launch, operator_of_connection;
    struct chains streams_of_group;
    ROWS_OF(struct raw_step, steps);

    /* Of the device at hand. Tasks are numbered within it. */
    const struct raw_device *device;
    const struct raw_task *tasks;
    const struct kfc_records *records;
    uint32_t *descriptions; /* for each task */
    bool *is_first;         /* of an operator's main stream */
    struct chains tasks_of_stream;
    struct keymap group_numbers, planes;
    ROWS_OF(struct group, groups);
};

static struct chains chains_create(struct arena *arena, size_t count)
{
    return (struct chains){{arena}, {arena}, ARENA_ARRAY(arena, uint32_t, count)};
}

static void chains_add(struct chains *chains, uint64_t key, size_t item)
{
    uint32_t *tail = keymap_at(&chains->tails, key);
    *(*tail == NO_ROW ? keymap_at(&chains->heads, key) : &chains->next[*tail]) = (uint32_t)item;
    chains->next[ *tail = (uint32_t)item] = NO_ROW;
}

static bool is_small(const struct kfc_joiner *joiner, const struct raw_task *task)
{
    return keymap_get(&joiner->small_streams, key_stream(task->key)) != NO_ROW;
}

static struct chains tasks_by_ids(const struct kfc_joiner *joiner)
{
    struct chains chains = chains_create(joiner->scratch, joiner->device->task_count);
    for (size_t i = 0; i < joiner->device->task_count; i++)
        if (is_small(joiner, &joiner->tasks[i]))
            chains_add(&chains, key_with_batch(joiner->tasks[i].key, 0), i);
    return chains;
}

static int64_t distance_ns(const struct kfc_joiner *joiner, uint32_t task, int64_t time_ns)
{
    return llabs(joiner->tasks[task].start_ns - time_ns);
}

/* Ids come round again only after tens of thousands of tasks, so a record is of the task that began nearest to it.
 * Times must not go back from call to call. */
static uint32_t nearest_task(const struct kfc_joiner *joiner, struct chains *by_ids, task_key key, int64_t time_ns)
{
    uint32_t *at = keymap_at(&by_ids->heads, key);
    while (*at != NO_ROW && by_ids->next[*at] != NO_ROW &&
           distance_ns(joiner, by_ids->next[*at], time_ns) <= distance_ns(joiner, *at, time_ns))
        *at = by_ids->next[*at];
    return *at;
}

static void describe_tasks(struct kfc_joiner *joiner)
{
    const struct kfc_task *records = joiner->records->tasks.items;
    struct chains by_ids = tasks_by_ids(joiner);
    joiner->descriptions = ARENA_ARRAY(joiner->scratch, uint32_t, joiner->device->task_count);
    memset(joiner->descriptions, 0xff, joiner->device->task_count * sizeof *joiner->descriptions);
    for (uint32_t i = 0; i < joiner->records->tasks.count; i++) {
        uint32_t task = nearest_task(joiner, &by_ids, records[i].key, records[i].time_ns);
        uint32_t *known = task == NO_ROW ? NULL : &joiner->descriptions[task];
        if (known && (*known == NO_ROW || distance_ns(joiner, task, records[i].time_ns) <
                                              distance_ns(joiner, task, records[*known].time_ns)))
            *known = i;
    }
}

static bool expands(const struct raw_capture *capture, const struct raw_task *task)
{
    const struct raw_kernel *kernel = kernel_of(capture, task);
    return kernel && kernel->is_scheduler && !text_is(raw_text(capture, kernel->name), "hcomAicpuInit");
}

/* An HCCL kernel only queues, and ends before its tasks do, so it says which are the first and the last. */
static void set_edges(struct kfc_joiner *joiner, struct window *window, struct chains *edges,
                      const uint32_t *edge_tasks)
{
    const struct kfc_edge *records = joiner->records->edges.items;
    const struct raw_task *kernel = window->kernel;
    uint32_t *at = keymap_at(&edges->heads, key_stream(kernel->key));
    for (; *at != NO_ROW && records[*at].time_ns <= kernel->end_ns; *at = edges->next[*at]) {
        if (records[*at].time_ns < kernel->start_ns || edge_tasks[*at] == NO_ROW)
            continue;
        window->end_ns = joiner->tasks[edge_tasks[*at]].end_ns;
        if (!records[*at].is_last)
            window->start_ns = joiner->tasks[edge_tasks[*at]].start_ns;
    }
}

static void set_info(const struct kfc_joiner *joiner, struct window *window, struct chains *infos)
{
    const struct kfc_operator *records = joiner->records->operators.items;
    const struct raw_task *kernel = window->kernel;
    uint32_t *at = keymap_at(&infos->heads, key_stream(kernel->key));
    while (*at != NO_ROW && records[*at].time_ns < kernel->start_ns)
        *at = infos->next[*at];
    window->is_hccl = keymap_get(&infos->tails, key_stream(kernel->key)) != NO_ROW;
    if (*at != NO_ROW && records[*at].time_ns <= kernel->end_ns) {
        window->info = &records[*at];
        window->group = window->info->group;
    }
}

/* By start. */
static struct window *find_windows(struct kfc_joiner *joiner, size_t *count)
{
    const struct kfc_records *records = joiner->records;
    struct arena *scratch = joiner->scratch;
    struct chains infos = chains_create(scratch, records->operators.count), by_ids = tasks_by_ids(joiner);
    struct chains edges = chains_create(scratch, records->edges.count);
    uint32_t *edge_tasks = ARENA_ARRAY(scratch, uint32_t, records->edges.count);
    joiner->is_first = ARENA_ZEROS(scratch, bool, joiner->device->task_count);
    for (size_t i = 0; i < records->operators.count; i++)
        chains_add(&infos, records->operators.items[i].kernel_stream, i);
    for (size_t i = 0; i < records->edges.count; i++) {
        const struct kfc_edge *edge = &records->edges.items[i];
        chains_add(&edges, edge->kernel_stream, i);
        if ((edge_tasks[i] = nearest_task(joiner, &by_ids, edge->key, edge->time_ns)) != NO_ROW && !edge->is_last)
            joiner->is_first[edge_tasks[i]] = true;
    }
    struct window *windows = NULL;
    for (const struct raw_task *task = joiner->tasks; task < joiner->tasks + joiner->device->task_count; task++) {
        if (!expands(joiner->capture, task))
            continue;
        uint32_t stream = keymap_get(&joiner->streams->kernel_streams, key_stream(task->key));
        struct window window = {task->start_ns, task->end_ns, task, NULL,
                                stream == NO_ROW ? 0 : joiner->streams->all.items[stream].group};
        set_info(joiner, &window, &infos);
        set_edges(joiner, &window, &edges, edge_tasks);
        ARENA_PUSH(scratch, windows, *count, window);
    }
    sort_by_time(scratch, windows, *count, sizeof *windows);
    return windows;
}

static struct group *group_of(struct kfc_joiner *joiner, uint64_t hash)
{
    uint32_t *number = keymap_at(&joiner->group_numbers, hash);
    if (*number == NO_ROW)
        *number = (uint32_t)ARENA_PUSH(joiner->scratch, joiner->groups.items, joiner->groups.count,
                                       (struct group){NO_ROW, 0, NO_ROW, -1});
    return &joiner->groups.items[*number];
}

/* The run of the operator that the host called around the kernel, or else of the kernel's own. NO_ROW for neither. */
static uint32_t host_operator(const struct kfc_joiner *joiner, const struct raw_task *kernel)
{
    const struct raw_capture *capture = joiner->capture;
    const uint32_t connections[] = {keymap_get(&joiner->outer_of_launch, kernel->launch),
                                    launch_of(capture, kernel)->connection};
    for (size_t i = 0; i < COUNT_OF(connections); i++) {
        size_t first = keymap_get(&joiner->operator_of_connection, connections[i]), run = first + kernel->run;
        if (first != NO_ROW && run < capture->operators.count && capture->operators.items[run].step_count &&
            capture->operators.items[run].call == capture->operators.items[first].call)
            return (uint32_t)run;
    }
    return NO_ROW;
}

/* It is named like any other, after its kernel. Its group is shown apart from the host's operators of that group. */
static uint32_t add_operator(struct kfc_joiner *joiner, const struct window *window)
{
    struct raw_capture *capture = joiner->capture;
    const struct raw_launch *launch = launch_of(capture, window->kernel);
    const struct raw_kernel *kernel = kernel_of(capture, window->kernel);
    struct group *group = group_of(joiner, window->group);
    group->sequence += group->last_launch == NO_ROW || window->kernel->launch > group->last_launch;
    group->last_launch =
        group->last_launch == NO_ROW ? window->kernel->launch : MAX_OF(group->last_launch, window->kernel->launch);
    struct raw_call call = {launch->connection, launch->model,     kernel->name, kernel->op_type,
                            NAME_NONE,          window->group,     UINT64_MAX,   UINT32_MAX,
                            launch->device,     HCCL_NOT_RECORDED, -1,           -1,
                            .has_group = true};
    const char *group_name = raw_text(capture, name_of_hash(&capture->names, window->group))->chars;
    capture->operators.items[capture->operators.count] = (struct raw_operator){
        .start_ns = INT64_MAX,
        .call = (uint32_t)ARENA_PUSH(capture->arena, capture->calls.items, capture->calls.count, call),
        .name = operator_name(capture, kernel->name, &window->group, group->sequence, window->kernel->run),
        .group = name_of(&capture->names, arena_printf(joiner->scratch, "%s Aicpu", group_name)),
        .is_fused = true};
    return (uint32_t)capture->operators.count++;
}

/* The main stream is that of the first task, or of the last signal between the cores. The other streams get planes as
 * they turn up. Under HCCL, plane 0 and the first task are left to the host's own tasks. */
static void place_task(struct kfc_joiner *joiner, const struct window *window, uint32_t number,
                       struct raw_transfer *transfer)
{
    const struct raw_task *task = &joiner->tasks[number];
    struct group *group = group_of(joiner, window->group);
    bool leads = joiner->is_first[number] || text_is(raw_text(joiner->capture, task->device_type), "C_CORE_SQE");
    group->main_stream = leads ? key_stream(task->key) : group->main_stream;
    transfer->is_master = leads ? !window->is_hccl : group->main_stream == key_stream(task->key);
    if (!transfer->is_described)
        return;
    transfer->plane = window->is_hccl;
    if (transfer->is_master || joiner->is_first[number])
        return;
    uint32_t *plane =
        keymap_at(&joiner->planes, (uint64_t)(group - joiner->groups.items) << 16 | key_stream(task->key));
    *plane = *plane == NO_ROW ? ++group->plane_count : *plane;
    transfer->plane += (int32_t)*plane;
}

static void add_step(struct kfc_joiner *joiner, const struct window *window, uint32_t number, uint32_t op_number)
{
    struct raw_capture *capture = joiner->capture;
    struct raw_operator *op = &capture->operators.items[op_number];
    struct raw_transfer transfer = BLANK_TRANSFER;
    if (joiner->descriptions[number] != NO_ROW) {
        const struct kfc_task *record = &joiner->records->tasks.items[joiner->descriptions[number]];
        transfer = record->transfer;
        transfer.name = record->name ? name_of_hash(&capture->names, record->name) : transfer.name;
    }
    transfer.call = op->call;
    place_task(joiner, window, number, &transfer);
    if (op->is_fused && transfer.is_master)
        operator_stretch(capture, op, &joiner->tasks[number]);
    struct raw_step step = {(uint32_t)joiner->device->first_task + number, op_number,
                            (uint32_t)capture->transfers.count};
    capture->transfers.items[capture->transfers.count++] = transfer;
    joiner->steps.items[joiner->steps.count++] = step;
}

/* The tasks of the group's streams that end in the window, by end. */
static size_t take_tasks(struct kfc_joiner *joiner, const struct window *window, struct ended_task *taken)
{
    size_t count = 0;
    for (uint32_t stream = keymap_get(&joiner->streams_of_group.heads, window->group); stream != NO_ROW;
         stream = joiner->streams_of_group.next[stream]) {
        uint32_t *at = keymap_at(&joiner->tasks_of_stream.heads, joiner->streams->all.items[stream].stream);
        for (; *at != NO_ROW && joiner->tasks[*at].end_ns <= window->end_ns; *at = joiner->tasks_of_stream.next[*at])
            if (joiner->tasks[*at].end_ns >= window->start_ns)
                taken[count++] = (struct ended_task){joiner->tasks[*at].end_ns, *at};
    }
    sort_by_time(joiner->scratch, taken, count, sizeof *taken);
    return count;
}

static void join_device(struct kfc_joiner *joiner)
{
    struct raw_capture *capture = joiner->capture;
    size_t window_count = 0, small_count = 0, step_count = joiner->steps.count;
    describe_tasks(joiner);
    const struct window *windows = find_windows(joiner, &window_count);
    joiner->group_numbers = joiner->planes = (struct keymap){joiner->scratch};
    joiner->tasks_of_stream = chains_create(joiner->scratch, joiner->device->task_count);
    for (size_t i = 0; i < joiner->device->task_count; i++) {
        /* Where tasks are described at all, those that are not are the AI CPU's own business. */
        if (joiner->records->tasks.count ? joiner->descriptions[i] == NO_ROW : !is_small(joiner, &joiner->tasks[i]))
            continue;
        chains_add(&joiner->tasks_of_stream, key_stream(joiner->tasks[i].key), i);
        small_count++;
    }
    struct ended_task *taken = ARENA_ARRAY(joiner->scratch, struct ended_task, small_count);
    for (size_t number = 0; number < window_count; number++) {
        const struct window *window = &windows[number];
        size_t count = take_tasks(joiner, window, taken);
        uint32_t op = window->is_hccl ? host_operator(joiner, window->kernel) : NO_ROW;
        op = op == NO_ROW && count ? add_operator(joiner, window) : op;
        if (op != NO_ROW && window->info) {
            struct raw_call *call = &capture->calls.items[capture->operators.items[op].call];
            call->relay = (int8_t)(window->info->flags & 1);
            call->retry = (int8_t)(window->info->flags >> 1 & 1);
        }
        for (size_t i = 0; i < count; i++)
            add_step(joiner, window, taken[i].task, op);
    }
    if (joiner->records->tasks.count && small_count > joiner->steps.count - step_count)
        reading_note(capture->reading, "%s: tasks of KFC that belong to no operator: %zu", joiner->device->setup.name,
                     small_count - (joiner->steps.count - step_count));
}

static void index_host(struct kfc_joiner *joiner)
{
    const struct raw_capture *capture = joiner->capture;
    struct memo seen = {.index.arena = joiner->scratch};
    joiner->streams_of_group = chains_create(joiner->scratch, joiner->streams->all.count);
    for (size_t i = 0; i < joiner->streams->all.count; i++) {
        const struct kfc_stream *stream = &joiner->streams->all.items[i];
        size_t known = seen.count;
        if (stream->has_kernels || memo_add(&seen, (uint64_t[]){stream->group, stream->stream}, 16) < known)
            continue;
        *keymap_at(&joiner->small_streams, stream->stream) = 0;
        chains_add(&joiner->streams_of_group, stream->group, i);
    }
    for (size_t i = 0; i < capture->nested_launches.count; i++)
        *keymap_at(&joiner->outer_of_launch, capture->nested_launches.items[i].launch) =
            capture->nested_launches.items[i].outer_connection;
    for (size_t i = capture->operators.count; i--;)
        *keymap_at(&joiner->operator_of_connection, capture->calls.items[capture->operators.items[i].call].connection) =
            (uint32_t)i;
}

static void *with_room(struct arena *arena, const void *items, size_t count, size_t more, size_t item_size)
{
    void *larger = arena_alloc(arena, count + more, item_size);
    return count ? memcpy(larger, items, count * item_size) : larger;
}

void kfc_join(struct raw_capture *capture, const struct kfc_records *records)
{
    const struct kfc_streams *streams = capture->kfc_streams;
    for (size_t i = 0; i < capture->devices.count; i++) {
        struct raw_device *device = &capture->devices.items[i];
        device->phases.count = records[i].phases.count;
        device->phases.items =
            with_room(capture->arena, records[i].phases.items, device->phases.count, 0, sizeof(struct kfc_phase));
        if (records[i].tasks.count && !streams->all.count)
            reading_note(capture->reading,
                         "%s: KFC's tasks are left out of their operators, as there is no mc2_comm_info",
                         device->setup.name);
    }
    if (!streams->all.count)
        return;
    struct arena *arena = capture->arena, *scratch = arena_temporary(arena);
    struct kfc_joiner joiner = {capture, scratch, streams, {scratch}, {scratch}, {scratch}};
    index_host(&joiner);
    size_t small_count = 0, kernel_count = 0, host_transfer_count = capture->transfers.count;
    for (size_t i = 0; i < capture->tasks.count; i++) {
        small_count += is_small(&joiner, &capture->tasks.items[i]);
        kernel_count += expands(capture, &capture->tasks.items[i]);
    }
    capture->operators.items = with_room(arena, capture->operators.items, capture->operators.count, kernel_count,
                                         sizeof *capture->operators.items);
    capture->transfers.items = with_room(arena, capture->transfers.items, capture->transfers.count, small_count,
                                         sizeof *capture->transfers.items);
    joiner.steps.items = with_room(arena, capture->steps.items, joiner.steps.count = capture->steps.count, small_count,
                                   sizeof *capture->steps.items);
    for (size_t i = 0; i < capture->devices.count; i++) {
        joiner.device = &capture->devices.items[i];
        joiner.tasks = capture->tasks.items + joiner.device->first_task;
        joiner.records = &records[i];
        join_device(&joiner);
    }
    capture->steps.items = joiner.steps.items;
    capture->steps.count = joiner.steps.count;
    operators_arrange(capture);
    for (struct raw_step *step = joiner.steps.items; step < joiner.steps.items + joiner.steps.count; step++)
        if (step->transfer >= host_transfer_count && !transfer_of(capture, step)->is_described)
            step->bandwidth_gb_s = 0;
    arena_destroy(scratch);
}
