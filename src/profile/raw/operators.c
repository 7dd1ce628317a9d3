#include "profile/raw/operators.h"

#include <stdio.h>

#include "base/number.h"
#include "profile/raw/order.h"

struct placed_step {
    uint64_t place; /* the operator, and the plane */
    uint32_t task, transfer;
};

/* An operator for each run of each call, in the order of the calls. Returns the first of each call. */
static uint32_t *add_operators(struct raw_capture *capture, struct arena *scratch)
{
    uint32_t *firsts = ARENA_ZEROS(scratch, uint32_t, capture->calls.count + 1);
    for (const struct raw_task *task = capture->tasks.items; task < capture->tasks.items + capture->tasks.count;
         task++) {
        const struct raw_launch *launch = launch_of(capture, task);
        if (!launch || launch->transfer == NO_ROW)
            continue;
        uint32_t *run_count = &firsts[capture->transfers.items[launch->transfer].call + 1];
        *run_count = MAX_OF(*run_count, task->run + 1);
        capture->steps.count++;
    }
    for (size_t call = 0; call < capture->calls.count; call++)
        firsts[call + 1] += firsts[call];
    capture->operators.count = firsts[capture->calls.count];
    capture->operators.items = ARENA_ARRAY(capture->arena, struct raw_operator, capture->operators.count);
    for (uint32_t call = 0; call < capture->calls.count; call++)
        for (size_t i = firsts[call]; i < firsts[call + 1]; i++)
            capture->operators.items[i] = (struct raw_operator){.start_ns = INT64_MAX, .call = call};
    return firsts;
}

void operator_stretch(const struct raw_capture *capture, struct raw_operator *op, const struct raw_task *task)
{
    op->start_ns = MIN_OF(op->start_ns, task->start_ns);
    op->end_ns = MAX_OF(op->end_ns, task->end_ns);
    /* The first run of a call that began before the capture has lost tasks. */
    op->is_shown = op->start_ns >= capture->devices.items[task->device].setup.start_ns;
}

static void add_steps(struct raw_capture *capture, const uint32_t *firsts)
{
    struct raw_step *next = capture->steps.items = ARENA_ARRAY(capture->arena, struct raw_step, capture->steps.count);
    for (uint32_t i = 0; i < capture->tasks.count; i++) {
        const struct raw_task *task = &capture->tasks.items[i];
        const struct raw_launch *launch = launch_of(capture, task);
        if (!launch || launch->transfer == NO_ROW)
            continue;
        const struct raw_transfer *transfer = &capture->transfers.items[launch->transfer];
        *next = (struct raw_step){i, firsts[transfer->call] + task->run, launch->transfer};
        if (transfer->is_master)
            operator_stretch(capture, &capture->operators.items[next->operator], task);
        next++;
    }
}

static void order_steps(struct raw_capture *capture)
{
    struct arena *scratch = arena_temporary(capture->arena);
    struct raw_step *steps = capture->steps.items;
    struct placed_step *placed = ARENA_ARRAY(scratch, struct placed_step, capture->steps.count);
    for (size_t i = 0; i < capture->steps.count; i++) {
        uint64_t place = ((uint64_t)steps[i].operator+ 1) << 32 | (uint32_t)transfer_of(capture, &steps[i])->plane;
        placed[i] = (struct placed_step){place, steps[i].task, steps[i].transfer};
        capture->operators.items[steps[i].operator].step_count = 0;
    }
    sort_by_time(scratch, placed, capture->steps.count, sizeof *placed);
    for (size_t i = 0; i < capture->steps.count; i++) {
        steps[i] = (struct raw_step){placed[i].task, (uint32_t)(placed[i].place >> 32) - 1, placed[i].transfer};
        struct raw_operator *op = &capture->operators.items[steps[i].operator];
        if (!op->step_count++)
            op->first_step = (uint32_t)i;
    }
    arena_destroy(scratch);
}

bool operator_group(const struct raw_capture *capture, const struct raw_operator *op, uint64_t *group)
{
    const struct raw_call *call = &capture->calls.items[op->call];
    const struct raw_transfer *first = transfer_of(capture, &capture->steps.items[op->first_step]);
    *group = first->is_described ? first->group : call->group;
    return first->is_described || call->has_group;
}

name_id operator_name(struct raw_capture *capture, name_id name, const uint64_t *group, int64_t sequence, size_t run)
{
    char digits[NUMBER_SIZE] = "N/A", whole[1024];
    if (group)
        snprintf(digits, sizeof digits, "%llu", (unsigned long long)*group);
    size_t size = strlen(digits);
    snprintf(whole, sizeof whole, "%.900s_%s_%lld_%zu", raw_text(capture, name)->chars,
             digits + (size > 3 ? size - 3 : 0), (long long)sequence, run + 1);
    return name_of(&capture->names, whole);
}

/* The kernels that start AI CPU operators are counted apart. */
static void name_operators(struct raw_capture *capture, struct arena *scratch, const uint32_t *firsts)
{
    struct memo groups = {.index.arena = scratch};
    int64_t *sequences = ARENA_ARRAY(scratch, int64_t, capture->operators.count);
    uint32_t last_call = NO_ROW;
    for (size_t i = 0; i < capture->operators.count; i++) {
        struct raw_operator *op = &capture->operators.items[i];
        if (!op->step_count)
            continue;
        const struct raw_call *call = &capture->calls.items[op->call];
        const struct text *name = raw_text(capture, call->name);
        uint64_t key[] = {0, call->device, text_contains(name, "AicpuKernel")};
        bool has_group = operator_group(capture, op, &key[0]);
        op->group = has_group ? name_of_hash(&capture->names, key[0]) : NAME_NONE;
        size_t known = groups.count, group = memo_add(&groups, key, sizeof key);
        sequences[group] = (group == known ? -1 : sequences[group]) + (op->call != last_call);
        last_call = op->call;
        op->name = operator_name(capture, call->name, has_group ? key : NULL, sequences[group], i - firsts[op->call]);
    }
}

const struct raw_step *plane_end(const struct raw_capture *capture, const struct raw_step *step,
                                 const struct raw_step *end)
{
    int32_t plane = transfer_of(capture, step)->plane;
    while (step < end && transfer_of(capture, step)->plane == plane)
        step++;
    return step;
}

struct rdma_run rdma_run_at(const struct raw_capture *capture, const struct raw_step *step, const struct raw_step *end)
{
    struct rdma_run run = {0};
    for (const struct raw_step *at = step; at < end && transfer_of(capture, at)->rdma_type == RDMA_PAYLOAD; at++) {
        run.payload_count++;
        run.size_bytes += (double)transfer_of(capture, at)->size_bytes;
    }
    /* A notification and a wait; between the members of a collective, twice. */
    const char *name = raw_text(capture, capture->operators.items[step->operator].name)->chars;
    size_t count = run.payload_count + (strcasestr(name, "send") || strcasestr(name, "receive") ? 2 : 4);
    if (count > (size_t)(end - step))
        return run;
    const struct raw_task *first = &capture->tasks.items[step->task],
                          *last = &capture->tasks.items[step[count - 1].task];
    run.step_count = count;
    run.duration_ns = (double)(last->start_ns - first->start_ns) + last->duration_ns;
    return run;
}

static void set_bandwidths(struct raw_capture *capture, struct raw_step *step, const struct raw_step *end)
{
    while (step < end) {
        struct rdma_run run = {1};
        if (transfer_of(capture, step)->rdma_type == RDMA_PAYLOAD)
            run = rdma_run_at(capture, step, end);
        for (size_t i = 0; i < run.payload_count; i++, step++) {
            const struct raw_transfer *transfer = transfer_of(capture, step);
            double size_bytes = run.step_count           ? run.size_bytes
                                : transfer->is_described ? (double)transfer->size_bytes
                                                         : -1;
            double duration_ns = run.step_count ? run.duration_ns : capture->tasks.items[step->task].duration_ns;
            step->bandwidth_gb_s = duration_ns > 0 ? size_bytes / duration_ns : 0;
        }
    }
}

static void measure_steps(struct raw_capture *capture)
{
    for (size_t i = 0; i < capture->operators.count; i++) {
        struct raw_step *steps = capture->steps.items + capture->operators.items[i].first_step;
        for (size_t at = 0, count = capture->operators.items[i].step_count, next; at < count; at = next) {
            next = (size_t)(plane_end(capture, steps + at, steps + count) - steps);
            set_bandwidths(capture, steps + at, steps + next);
        }
    }
}

void operators_arrange(struct raw_capture *capture)
{
    order_steps(capture);
    measure_steps(capture);
}

void operators_join(struct raw_capture *capture)
{
    struct arena *scratch = arena_temporary(capture->arena);
    const uint32_t *firsts = add_operators(capture, scratch);
    add_steps(capture, firsts);
    order_steps(capture);
    name_operators(capture, scratch, firsts);
    measure_steps(capture);
    arena_destroy(scratch);
}
