#include "profile/raw/hwts.h"

#include "profile/raw/bytes.h"

enum { STREAM_MASK = 0x7ff, ENTRY_AI_CPU = 1 };

bool hwts_decode_task(const struct raw_setup *setup, const uint8_t *record, struct logged_task *task)
{
    enum { ENTRY = 1, TASK = 6, TIME = 8, STREAM = 16, BEGIN = 0, END = 1 };
    unsigned kind = record[0] & 7;
    bool has_type = setup->platform != PLATFORM_910 && enum_name(ENUM_HWTS_ENTRY, record[ENTRY]);
    *task = (struct logged_task){
        .begin = u64_at(record, TIME),
        .key = task_key_of(u16_at(record, STREAM) & STREAM_MASK, NO_CONTEXT, u16_at(record, TASK)),
        .type = has_type ? record[ENTRY] : HWTS_OTHER,
        .is_end = kind == END,
    };
    return kind == BEGIN || kind == END;
}

bool hwts_decode_ai_cpu_task(const uint8_t *record, struct logged_task *task)
{
    enum { TIME = 8, STREAM = 16, TASK = 18, TYPE = 20, STATE = 22, BEGIN = 1, END = 2 };
    *task = (struct logged_task){
        .begin = u64_at(record, TIME),
        .key = task_key_of(u16_at(record, STREAM) & STREAM_MASK, NO_CONTEXT, u16_at(record, TASK)),
        .type = ENTRY_AI_CPU,
        .is_end = record[STATE] == END,
    };
    return u16_at(record, TYPE) == ENTRY_AI_CPU && (record[STATE] == BEGIN || record[STATE] == END);
}

/* The records with one stream and task id, and the kernels that ran with them. */
struct series {
    uint32_t record_count, task_count;
    uint32_t next_record, last_record;
};

struct counter_reader {
    struct raw_device *device;
    struct keymap index;
    ROWS_OF(struct series, series);
    uint32_t *next, count; /* for each record, the next of its series */
};

static void add_counters(void *context, const uint8_t *record, bool is_aging)
{
    enum { TASK = 6, CYCLES = 16, VALUES = 32, STREAM = 96 };
    (void)is_aging;
    struct counter_reader *reader = context;
    uint32_t number = reader->count++;
    struct raw_counters *counters = &reader->device->counters[number];
    *counters = (struct raw_counters){u64_at(record, CYCLES), .blocks = 1, .mhz = reader->device->setup.core_mhz};
    memcpy(counters->values, record + VALUES, sizeof counters->values);
    uint32_t *place =
        keymap_at(&reader->index, task_key_of(u16_at(record, STREAM) & STREAM_MASK, NO_CONTEXT, u16_at(record, TASK)));
    if (*place == NO_ROW)
        *place = (uint32_t)ARENA_PUSH(reader->index.arena, reader->series.items, reader->series.count,
                                      (struct series){0, 0, number, number});
    struct series *series = &reader->series.items[*place];
    reader->next[series->last_record] = number;
    reader->next[series->last_record = number] = NO_ROW;
    series->record_count++;
}

static struct series *series_of(const struct raw_capture *capture, const struct counter_reader *reader,
                                const struct raw_task *task)
{
    const struct text *type = raw_text(capture, task->type);
    uint32_t place = keymap_get(&reader->index, key_with_batch(task->key, 0));
    bool may_count = task->launch == NO_ROW || (text_starts_with(type, "KERNEL") && !text_is(type, "KERNEL_AICPU"));
    return may_count && place != NO_ROW ? &reader->series.items[place] : NULL;
}

/* The records have no time, so the runs of a kernel take them in turn. That holds only if neither has lost any. */
bool hwts_counters_read(struct arena *arena, struct raw_capture *capture, size_t device, struct reading *reading,
                        struct error *error)
{
    struct counter_reader reader = {&capture->devices.items[device]};
    const struct raw_setup *setup = &reader.device->setup;
    size_t most = slices_most_records(&setup->slices, &RECORD_KINDS[KIND_HWTS_PMU]), used_count = 0;
    if (most && setup->has_sampled_counters)
        reading_note(reading, "%s: sample-based counters are not decoded, and are left out", setup->name);
    if (!most || setup->has_sampled_counters)
        return true;
    struct arena *scratch = reader.index.arena = arena_temporary(arena);
    reader.device->counters = ARENA_ARRAY(arena, struct raw_counters, most);
    reader.next = ARENA_ARRAY(scratch, uint32_t, most);
    bool ok = slices_read(&setup->slices, &RECORD_KINDS[KIND_HWTS_PMU], reading, add_counters, &reader, error);
    struct raw_task *tasks = capture->tasks.items + reader.device->first_task, *end = tasks + reader.device->task_count;
    struct series *series;
    for (const struct raw_task *task = tasks; task < end; task++)
        if ((series = series_of(capture, &reader, task)))
            series->task_count++;
    for (struct raw_task *task = tasks; task < end; task++) {
        if (!(series = series_of(capture, &reader, task)) || series->task_count != series->record_count)
            continue;
        task->counters[task->main_core = CORE_CUBE] = series->next_record;
        task->has_counters = true;
        series->next_record = reader.next[series->next_record];
        used_count++;
    }
    if (used_count < reader.count)
        reading_note(reading, "%s: counters left out for matching no one run of a task: %zu", setup->name,
                     reader.count - used_count);
    arena_destroy(scratch);
    return ok;
}
