#include "profile/raw/counters.h"

#include "profile/raw/frequency.h"
#include "profile/raw/hwts.h"
#include "profile/raw/stars.h"

enum { PMU_OF_TASK = 40, PMU_OF_BLOCK = 41 };
enum { PMU_CORE = 20, PMU_SCHEDULING = 21, PMU_CYCLES = 32, PMU_VALUES = 48, PMU_END = 120 };
enum { SCHEDULED_CUBE = 0, SCHEDULED_FFTS_PLUS = 4, SUBTASK_CUBE = 0, SUBTASK_MIX_CUBE = 6, SUBTASK_MIX_VECTOR = 7 };

struct counter_reader {
    struct raw_capture *capture;
    struct raw_device *device;
    struct raw_task *tasks;
    struct frequency_changes changes;
    struct keymap group_of_key; /* the tasks with the same ids, whatever their batch */
    uint32_t *group_starts, *grouped;
    size_t counter_count, other_count;
};

static void group_tasks(struct counter_reader *reader, struct arena *scratch)
{
    size_t count = reader->device->task_count;
    uint32_t *groups = ARENA_ARRAY(scratch, uint32_t, count);
    uint32_t *starts = reader->group_starts = ARENA_ZEROS(scratch, uint32_t, count + 2);
    for (size_t i = 0; i < count; i++) {
        uint32_t *group = keymap_at(&reader->group_of_key, key_with_batch(reader->tasks[i].key, 0));
        groups[i] = *group = *group == NO_ROW ? (uint32_t)reader->group_of_key.count - 1 : *group;
        starts[groups[i] + 2]++;
    }
    for (size_t i = 2; i < count + 2; i++)
        starts[i] += starts[i - 1];
    reader->grouped = ARENA_ARRAY(scratch, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        reader->grouped[starts[groups[i] + 1]++] = (uint32_t)i;
}

/* The run of these ids that `time_ns` lies in, or NULL. */
static struct raw_task *find_task(const struct counter_reader *reader, task_key key, int64_t time_ns)
{
    uint32_t group = keymap_get(&reader->group_of_key, key);
    if (group == NO_ROW)
        return NULL;
    size_t low = reader->group_starts[group], high = reader->group_starts[group + 1];
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(reader->tasks[reader->grouped[middle]].start_ns <= time_ns ? &low : &high) = middle;
    }
    struct raw_task *task = &reader->tasks[reader->grouped[low]];
    return task->start_ns <= time_ns && time_ns <= task->end_ns ? task : NULL;
}

static uint32_t mhz_at(const struct counter_reader *reader, int64_t time_ns)
{
    size_t low = 0, high = reader->changes.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (reader->changes.items[middle].time_ns <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? reader->changes.items[low - 1].mhz : reader->device->setup.core_mhz;
}

static void add_values(struct counter_reader *reader, struct raw_task *task, enum core core, const uint8_t *record,
                       int64_t time_ns)
{
    if (task->counters[core] == NO_ROW) {
        task->counters[core] = (uint32_t)reader->counter_count++;
        reader->device->counters[task->counters[core]] = (struct raw_counters){.mhz = mhz_at(reader, time_ns)};
    }
    struct raw_counters *counters = &reader->device->counters[task->counters[core]];
    counters->cycles += u64_at(record, PMU_CYCLES);
    for (size_t i = 0; i < PMU_COUNTERS; i++)
        counters->values[i] += u64_at(record, PMU_VALUES + 8 * i);
    counters->blocks++;
}

/* A task on both kinds of core has one record for its main kind, and one for each block on the other. */
static void add_record(void *context, const uint8_t *record, bool is_aging)
{
    (void)is_aging;
    struct counter_reader *reader = context;
    unsigned type = stars_record_type(record), scheduling = record[PMU_SCHEDULING] >> 5,
             subtask = record[STARS_SUBTASK_TYPE];
    if (type != PMU_OF_TASK && type != PMU_OF_BLOCK) {
        reader->other_count++;
        return;
    }
    bool has_two_cores = reader->device->setup.platform == PLATFORM_910B,
         is_subtask = scheduling == SCHEDULED_FFTS_PLUS;
    bool is_cube =
        scheduling == SCHEDULED_CUBE || (is_subtask && (subtask == SUBTASK_CUBE || subtask == SUBTASK_MIX_CUBE));
    enum core main = is_cube || !has_two_cores ? CORE_CUBE : CORE_VECTOR, other = CORE_VECTOR - main;
    bool is_mixed = has_two_cores && is_subtask && (subtask == SUBTASK_MIX_CUBE || subtask == SUBTASK_MIX_VECTOR);
    if (type == PMU_OF_BLOCK && (!is_mixed || (record[PMU_CORE] & 1) != other))
        return;
    int64_t time_ns = raw_clock_ns(&reader->device->setup.clock, u64_at(record, PMU_END));
    task_key key = stars_key(record, is_subtask ? u16_at(record, STARS_CONTEXT) : NO_CONTEXT,
                             reader->capture->has_wide_streams, false);
    struct raw_task *task = find_task(reader, key, time_ns);
    if (!task)
        return;
    const struct raw_kernel *kernel = kernel_of(reader->capture, task);
    if (type == PMU_OF_TASK && !task->has_counters) {
        add_values(reader, task, main, record, time_ns);
        task->has_counters = true;
        task->main_core = main == CORE_VECTOR;
    } else if (type == PMU_OF_BLOCK && kernel) {
        uint32_t seen = task->counters[other] == NO_ROW ? 0 : reader->device->counters[task->counters[other]].blocks;
        if (seen < kernel->mix_blocks)
            add_values(reader, task, other, record, time_ns);
    }
}

bool counters_read(struct arena *arena, struct raw_capture *capture, size_t device, struct reading *reading,
                   struct error *error)
{
    struct counter_reader reader = {capture, &capture->devices.items[device]};
    const struct raw_setup *setup = &reader.device->setup;
    if (has_hwts(setup))
        return hwts_counters_read(arena, capture, device, reading, error);
    size_t most = MIN_OF(slices_most_records(&setup->slices, &RECORD_KINDS[KIND_STARS_PMU]),
                         CORE_KINDS * reader.device->task_count);
    if (!most)
        return true;
    struct arena *scratch = arena_temporary(arena);
    reader.tasks = capture->tasks.items + reader.device->first_task;
    reader.group_of_key.arena = scratch;
    reader.device->counters = ARENA_ARRAY(arena, struct raw_counters, most);
    group_tasks(&reader, scratch);
    /* As in msprof, only the older kind of record corrects the times, and only if it is sound. */
    bool ok = setup->platform != PLATFORM_910B ||
              frequency_changes_read(scratch, setup, KIND_FREQUENCY, reading, &reader.changes, error);
    for (size_t i = 0; i < reader.changes.count; i++)
        reader.changes.count = reader.changes.items[i].mhz ? reader.changes.count : 0;
    ok = ok && slices_read(&setup->slices, &RECORD_KINDS[KIND_STARS_PMU], reading, add_record, &reader, error);
    if (reader.other_count)
        reading_note(reading, "%s: counters that are not of a task or a block are not decoded, and are left out",
                     setup->name);
    arena_destroy(scratch);
    return ok;
}
