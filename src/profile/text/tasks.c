/* TASK, COMPUTE_TASK_INFO and COMMUNICATION_SCHEDULE_TASK_INFO. The trace has every task, and what launched it; the
 * kernel list has the kernels' types and shapes. Either serves alone. */
#include "profile/text/tasks.h"

#include "base/select.h"
#include "base/sort.h"
#include "profile/text/builder.h"
#include "profile/text/kernels.h"
#include "profile/text/timeline.h"

#define TASK_COLUMNS "startNs, endNs, deviceId, connectionId, taskType, contextId, streamId, taskId, modelId"
#define KERNEL_FACTS                                                                                           \
    "name, globalTaskId, blockNum, mixBlockNum, taskType, opType, inputFormats, inputDataTypes, inputShapes, " \
    "outputFormats, outputDataTypes, outputShapes, opState, hf32Eligible"

bool kernel_is_operator(const struct text *name, const struct text *core)
{
    bool is_communication = text_is(core, "HCCL") || text_is(core, "COMMUNICATION");
    if (text_ends_with(name, "AicpuKernel") || text_ends_with(name, "AivKernel"))
        return false;
    return is_communication || (text_starts_with(name, "hcom_") && text_is(core, "N/A"));
}

uint32_t *tasks_match(struct arena *arena, const struct table *events, const struct table *tasks)
{
    enum { NEAR_NS = 1000, MOST_TRIED = 256 };
    const uint32_t *event_order = table_order(arena, events, "startNs"), *order = table_order(arena, tasks, "startNs");
    const int64_t *starts = table_ints(events, "startNs"), *task_starts = table_ints(tasks, "startNs");
    const int64_t *streams = table_ints(events, "streamId"), *task_streams = table_ints(tasks, "streamId");
    const int64_t *ids = table_ints(events, "taskId"), *task_ids = table_ints(tasks, "taskId");
    const struct text **names = table_texts(events, "name"), **task_names = table_texts(tasks, "name");
    uint32_t *matches = ARENA_ARRAY(arena, uint32_t, events->row_count);
    bool *is_taken = ARENA_ZEROS(arena, bool, tasks->row_count);
    for (size_t i = 0, first = 0; i < events->row_count; i++) {
        uint32_t event = event_order[i], best = NO_ROW;
        __int128 start = starts[event], least = NEAR_NS + 1;
        while (first < tasks->row_count && (is_taken[order[first]] || task_starts[order[first]] < start - NEAR_NS))
            first++;
        for (size_t at = first; at < MIN_OF(tasks->row_count, first + MOST_TRIED); at++) {
            uint32_t task = order[at];
            __int128 gap = task_starts[task] - start;
            if (gap >= least)
                break;
            bool is_same =
                (ids[event] != NULL_INT && ids[event] == task_ids[task] && streams[event] == task_streams[task]) ||
                text_equal(names[event], task_names[task]);
            if (is_same && !is_taken[task] && -gap < least)
                best = task, least = gap < 0 ? -gap : gap;
        }
        matches[event] = best;
        if (best != NO_ROW)
            is_taken[best] = true;
    }
    return matches;
}

/* Text names a kernel's task by its core. */
static const char *const CORES[][2] = {{"AI_CORE", "KERNEL_AICORE"},
                                       {"AI_VECTOR_CORE", "KERNEL_AIVEC"},
                                       {"AI_CPU", "KERNEL_AICPU"},
                                       {"MIX_AIC", "KERNEL_MIX_AIC"},
                                       {"MIX_AIV", "KERNEL_MIX_AIV"}};

static size_t core_of(const struct text *type)
{
    size_t core = 0;
    while (core < COUNT_OF(CORES) && !text_is(type, CORES[core][0]) && !text_is(type, CORES[core][1]))
        core++;
    return core;
}

/* With no kernel list, the trace still tells a kernel's name and core. */
static struct table *kernels_of_trace(struct arena *arena, const struct table *tasks)
{
    const struct text **types = table_texts(tasks, "taskType");
    bool *is_kernel = ARENA_ARRAY(arena, bool, tasks->row_count);
    for (size_t row = 0; row < tasks->row_count; row++)
        is_kernel[row] = core_of(types[row]) < COUNT_OF(CORES);
    struct table *kernels = table_filter(arena, tasks, is_kernel);
    kernels_fill_gaps(kernels);
    return kernels;
}

static struct table *without_operators(struct arena *arena, const struct table *kernels)
{
    const struct text **names = table_texts(kernels, "name"), **cores = table_texts(kernels, "taskType");
    bool *is_task = ARENA_ARRAY(arena, bool, kernels->row_count);
    for (size_t row = 0; row < kernels->row_count; row++)
        is_task[row] = !kernel_is_operator(names[row], cores[row]);
    return table_filter(arena, kernels, is_task);
}

/* Gives each kernel its globalTaskId, and returns the trace's tasks followed by the kernels that it lacks. */
static struct table *merge(struct text_profile *profile, struct table *kernels, const struct table *traced)
{
    struct arena *arena = kernels->arena;
    const uint32_t *matches = traced ? tasks_match(arena, kernels, traced) : NULL;
    size_t count = traced ? traced->row_count : 0;
    int64_t *ids = table_add_ints(kernels, "globalTaskId");
    bool *is_missing = ARENA_ARRAY(arena, bool, kernels->row_count);
    for (size_t row = 0; row < kernels->row_count; row++) {
        is_missing[row] = !matches || matches[row] == NO_ROW;
        ids[row] = is_missing[row] ? (int64_t)count++ : matches[row];
    }
    table_add_ints(kernels, "connectionId");
    const struct table *missing = table_filter(arena, table_select(arena, kernels, TASK_COLUMNS), is_missing);
    if (traced && missing->row_count)
        reading_note(profile->reading,
                     "some kernels of %s are not in the trace (graph mode, or an export cut short?); they count as "
                     "work on the device, but their launches are unknown",
                     text_kind_name(TEXT_KERNELS, profile->location->layout));
    const struct table *parts[] = {traced ? table_select(arena, traced, TASK_COLUMNS) : missing, missing};
    struct table *tasks = table_concat(arena, parts, traced ? 2 : 1);
    /* These two are changed next, and may be shared with the inputs. */
    static const char *const CHANGED[] = {"endNs", "taskType"};
    for (size_t i = 0; i < COUNT_OF(CHANGED); i++) {
        struct column *column = table_column(tasks, CHANGED[i]);
        column->cells = arena_copy(arena, column->cells, tasks->row_count, sizeof(union cell));
    }
    return tasks;
}

/* A kernel's duration is the list's, which users see; the trace's may differ by a nanosecond. */
static void finish_kernel_tasks(struct arena *arena, struct table *tasks, const struct table *kernels)
{
    const int64_t *ids = table_ints(kernels, "globalTaskId"), *starts = table_ints(kernels, "startNs");
    const int64_t *ends = table_ints(kernels, "endNs"), *task_starts = table_ints(tasks, "startNs");
    int64_t *task_ends = table_ints(tasks, "endNs");
    const struct text **types = table_texts(tasks, "taskType"), *names[COUNT_OF(CORES)];
    for (size_t core = 0; core < COUNT_OF(CORES); core++)
        names[core] = text_of(arena, CORES[core][1]);
    for (size_t row = 0; row < kernels->row_count; row++) {
        size_t task = (size_t)ids[row], core = core_of(types[task]);
        if (ends[row] != NULL_INT)
            task_ends[task] = (int64_t)((uint64_t)task_starts[task] + (uint64_t)ends[row] - (uint64_t)starts[row]);
        if (core < COUNT_OF(CORES))
            types[task] = names[core];
    }
}

/* A collective that is expanded on the AI CPU, or runs on the vector cores, is communication and no kernel. */
static void put_kernels(struct text_profile *profile, const struct table *kernels)
{
    struct arena *arena = kernels->arena;
    const struct text **names = table_texts(kernels, "name"), **cores = table_texts(kernels, "taskType");
    bool *computes = ARENA_ARRAY(arena, bool, kernels->row_count);
    bool *schedules = ARENA_ARRAY(arena, bool, kernels->row_count);
    for (size_t row = 0; row < kernels->row_count; row++) {
        schedules[row] = text_ends_with(names[row], "AicpuKernel") || text_is(cores[row], "COMMUNICATION") ||
                         text_is(cores[row], "HCCL");
        computes[row] = !schedules[row];
    }
    text_put_filled(profile, "COMPUTE_TASK_INFO",
                    table_filter(arena, table_select(arena, kernels, KERNEL_FACTS), computes));
    text_put_filled(
        profile, "COMMUNICATION_SCHEDULE_TASK_INFO",
        table_filter(arena, table_select(arena, kernels, "name, globalTaskId, taskType, opType"), schedules));
}

static bool build(struct text_profile *profile, struct error *error)
{
    struct arena *arena = profile->reading->arena;
    const struct table *listed, *events;
    if (!text_get(profile, "tasks", &events, error) || !text_get(profile, "kernels", &listed, error) ||
        (!listed && !events))
        return false;
    struct table *traced = events ? table_select(arena, events, NULL) : NULL;
    if (traced) {
        const int64_t *pids = table_ints(traced, "pid");
        int64_t *devices = table_add_ints(traced, "deviceId");
        for (size_t row = 0; row < traced->row_count; row++)
            devices[row] = timeline_device_of(pids[row]);
    }
    struct table *kernels = listed ? without_operators(arena, listed) : kernels_of_trace(arena, traced);
    struct table *tasks = merge(profile, kernels, traced);
    finish_kernel_tasks(arena, tasks, kernels);
    int64_t *ids = table_add_ints(tasks, "globalTaskId");
    for (size_t row = 0; row < tasks->row_count; row++)
        ids[row] = (int64_t)row;
    text_put_filled(profile, "TASK", tasks);
    text_put(profile, "placed_kernels", kernels);
    put_kernels(profile, kernels);
    return true;
}

const struct text_builder task_builder = {
    {"TASK", "COMPUTE_TASK_INFO", "COMMUNICATION_SCHEDULE_TASK_INFO", "placed_kernels"}, build};
