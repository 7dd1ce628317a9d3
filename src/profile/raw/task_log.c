#include "profile/raw/task_log.h"

#include "profile/raw/flips.h"
#include "profile/raw/hwts.h"
#include "profile/raw/order.h"
#include "profile/raw/stars.h"

enum { LOG_TIME = 8, TASK_BEGIN = 0, TASK_END = 1, SUBTASK_BEGIN = 34, SUBTASK_END = 35 };
enum { ENTRY_PLACEHOLDER = 3, ENTRY_EVENT_RECORD = 4 };
enum { SCHEDULER_TYPE = 1, SCHEDULER_TRACE = 10, SCHEDULER_STATE = 12, SCHEDULER_FLIP = 14 };
enum { FLIP_STREAM = 16, FLIP_NUMBER = 18, FLIP_TASK = 22 };
enum { TRACE_INDEX = 16, TRACE_MODEL = 24, TRACE_STREAM = 32, TRACE_TASK = 34, TRACE_TAG = 36 };

_Static_assert(offsetof(struct logged_task, device) == offsetof(struct stamped_task, device), "it is a stamped task");

struct log_reader {
    struct arena *arena;
    const struct raw_capture *capture;
    const struct raw_setup *setup;
    struct task_log *log;
    struct flips flips;
    uint64_t others[256]; /* records that are not decoded, by type */
};

static void add_log(void *context, const uint8_t *record, bool is_aging)
{
    (void)is_aging;
    struct log_reader *reader = context;
    unsigned kind = stars_record_type(record), entry = record[1] >> 2;
    bool is_subtask = kind == SUBTASK_BEGIN || kind == SUBTASK_END;
    if (!is_subtask && kind != TASK_BEGIN && kind != TASK_END) {
        reader->others[kind]++;
        return;
    }
    reader->log->tasks.items[reader->log->tasks.count++] = (struct logged_task){
        .begin = u64_at(record, LOG_TIME),
        .key = stars_key(record, is_subtask ? u16_at(record, STARS_CONTEXT) : NO_CONTEXT,
                         reader->capture->has_wide_streams, entry == ENTRY_PLACEHOLDER || entry == ENTRY_EVENT_RECORD),
        .type = is_subtask ? record[STARS_SUBTASK_TYPE] : (uint8_t)entry,
        .is_subtask = is_subtask,
        .is_end = kind & 1,
    };
}

static void add_hwts_log(void *context, const uint8_t *record, bool is_aging)
{
    (void)is_aging;
    struct log_reader *reader = context;
    if (hwts_decode_task(reader->setup, record, &reader->log->tasks.items[reader->log->tasks.count]))
        reader->log->tasks.count++;
    else
        reader->others[record[0] & 7]++;
}

/* A range is two records with one id. Before CANN 9.1 they have the tag of a mark. */
void task_log_take_marks(struct arena *arena, const struct raw_setup *setup, size_t device, struct task_log *log)
{
    struct keymap open_marks = {arena};
    size_t kept = 0;
    for (size_t i = 0; i < log->points.count; i++) {
        const struct trace_point *point = &log->points.items[i];
        if (point->tag != TAG_MARK && point->tag != TAG_RANGE) {
            log->points.items[kept++] = *point;
            continue;
        }
        int64_t time_ns = raw_clock_ns(&setup->clock, point->time);
        bool is_moment = setup->has_range_tag && point->tag == TAG_MARK;
        uint32_t none = NO_ROW, *open = is_moment ? &none : keymap_at(&open_marks, point->index);
        if (*open == NO_ROW) {
            *open =
                (uint32_t)ARENA_PUSH(arena, log->marks.items, log->marks.count,
                                     (struct device_mark){time_ns, time_ns, FIRST_MARK_CONNECTION + point->index,
                                                          point->model, (uint16_t)device, point->stream, point->task});
            continue;
        }
        struct device_mark *mark = &log->marks.items[*open];
        mark->start_ns = MIN_OF(mark->start_ns, time_ns);
        mark->end_ns = MAX_OF(mark->end_ns, time_ns);
        *open = setup->has_range_tag ? NO_ROW : *open;
    }
    log->points.count = kept;
}

static void add_scheduler_record(void *context, const uint8_t *record, bool is_aging)
{
    (void)is_aging;
    struct log_reader *reader = context;
    task_key flip = task_key_of(u16_at(record, FLIP_STREAM) & 0x7ff, NO_CONTEXT, u16_at(record, FLIP_TASK));
    if (record[SCHEDULER_TYPE] == SCHEDULER_FLIP)
        flips_add(reader->arena, &reader->flips, (struct stamped_task){u64_at(record, LOG_TIME), flip},
                  u16_at(record, FLIP_NUMBER));
    else if (record[SCHEDULER_TYPE] == SCHEDULER_STATE && reader->setup->platform == PLATFORM_910)
        reader->log->tasks.count +=
            hwts_decode_ai_cpu_task(record, &reader->log->tasks.items[reader->log->tasks.count]);
    else if (record[SCHEDULER_TYPE] != SCHEDULER_TRACE)
        reader->others[record[SCHEDULER_TYPE]]++;
    else
        ARENA_PUSH(reader->arena, reader->log->points.items, reader->log->points.count,
                   (struct trace_point){0, u64_at(record, LOG_TIME), u32_at(record, TRACE_MODEL),
                                        u32_at(record, TRACE_INDEX), u16_at(record, TRACE_STREAM) & 0x7ff,
                                        u16_at(record, TRACE_TASK), u16_at(record, TRACE_TAG)});
}

static bool read_kind(struct log_reader *reader, enum kind kind, record_visitor *visit, struct reading *reading,
                      struct error *error)
{
    memset(reader->others, 0, sizeof reader->others);
    bool ok = slices_read(&reader->setup->slices, &RECORD_KINDS[kind], reading, visit, reader, error);
    for (size_t type = 0; type < COUNT_OF(reader->others); type++)
        if (reader->others[type])
            reading_note(reading, "%s: %s: records of type %zu are not decoded, and are left out",
                         reader->setup->slices.shown, RECORD_KINDS[kind].name, type);
    return ok;
}

/* Gives each beginning the next end with its ids, and keeps those that have one. */
static void pair_records(struct log_reader *reader, struct reading *reading)
{
    struct arena *scratch = arena_temporary(reader->arena);
    struct logged_task *tasks = reader->log->tasks.items;
    struct keymap open = {scratch};
    size_t begun = 0, kept = 0, stray_count = 0;
    for (size_t i = 0; i < reader->log->tasks.count; i++) {
        uint32_t *task = keymap_at(&open, tasks[i].key);
        if (!tasks[i].is_end) {
            tasks[ *task = (uint32_t)begun++] = tasks[i];
        } else if (*task == NO_ROW) {
            stray_count++;
        } else {
            tasks[*task].end = tasks[i].begin;
            tasks[*task].is_end = true;
            *task = NO_ROW;
        }
    }
    flips_apply(scratch, &reader->flips, tasks, begun, sizeof *tasks);
    for (size_t i = 0; i < begun; i++)
        if (tasks[i].is_end)
            tasks[kept++] = tasks[i];
    reader->log->tasks.count = kept;
    if (kept < begun)
        reading_note(reading, "%s: tasks left out for having no end: %zu", reader->setup->name, begun - kept);
    if (stray_count)
        reading_note(reading, "%s: tasks left out for having no start: %zu", reader->setup->name, stray_count);
    arena_destroy(scratch);
}

bool task_log_read(struct arena *arena, const struct raw_capture *capture, size_t device, struct reading *reading,
                   struct task_log *log, struct error *error)
{
    const struct raw_setup *setup = &capture->devices.items[device].setup;
    struct log_reader reader = {arena, capture, setup, log};
    enum kind kind = has_hwts(setup) ? KIND_HWTS_LOG : KIND_STARS_LOG;
    size_t most = slices_most_records(&setup->slices, &RECORD_KINDS[kind]) +
                  (has_hwts(setup) ? slices_most_records(&setup->slices, &RECORD_KINDS[KIND_SCHEDULER]) : 0);
    *log = (struct task_log){.tasks.items = ARENA_ARRAY(arena, struct logged_task, most)};
    if (!read_kind(&reader, kind, has_hwts(setup) ? add_hwts_log : add_log, reading, error) ||
        !read_kind(&reader, KIND_SCHEDULER, add_scheduler_record, reading, error))
        return false;
    task_log_take_marks(arena, setup, device, log);
    sort_by_time(arena, log->tasks.items, log->tasks.count, sizeof *log->tasks.items);
    pair_records(&reader, reading);
    return true;
}
