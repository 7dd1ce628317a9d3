/* A device's stored tasks, step trace, frequencies and counters. */
#include "profile/raw/frequency.h"
#include "profile/raw/metrics.h"
#include "profile/raw/order.h"
#include "profile/raw/stored/store.h"

/* The name says which list it is from. For the chips with HWTS, it is mostly a number. */
static void set_type(const struct raw_setup *setup, struct logged_task *task, stored_text name)
{
    enum { UNKNOWN_TYPE = UINT8_MAX };
    bool has_context = key_context(task->key) != UINT32_MAX;
    uint32_t entry = store_enum(has_hwts(setup) ? ENUM_HWTS_ENTRY : ENUM_QUEUE_ENTRY, name, UNKNOWN_TYPE);
    uint32_t subtask = store_enum(ENUM_SUBTASK, name, UNKNOWN_TYPE);
    task->is_subtask = !has_hwts(setup) && subtask < UNKNOWN_TYPE && (has_context || entry >= UNKNOWN_TYPE);
    task->type = (uint8_t)MIN_OF(task->is_subtask ? subtask : entry, UNKNOWN_TYPE);
    if (has_hwts(setup) &&
        (!enum_name(ENUM_HWTS_ENTRY, task->type) || (setup->platform == PLATFORM_910 && !text_is(name, "AI_CPU"))))
        task->type = HWTS_OTHER;
}

/* A launch that never ran has a row as well, with a start of -1. */
static void read_tasks(struct store *store, const struct raw_setup *setup, struct task_log *log)
{
    const struct table *table =
        store_table(store, setup, "ascend_task.db", "AscendTask",
                    "stream_id, task_id, context_id, batch_id, start_time, exact=start_time:real, duration:real, "
                    "device_task_type:text");
    struct {
        int64_t stream, task, context, batch, start_ns;
        double exact_ns, duration_ns;
        stored_text type;
    } row;
    log->tasks.items = ARENA_ARRAY(store->scratch, struct logged_task, table->row_count);
    FOR_EACH_STORED(row, table)
    {
        if (row.start_ns <= 0 || !(row.duration_ns >= 0 && row.duration_ns < 0x1p61) || text_is(row.type, "UNKNOWN"))
            continue;
        struct logged_task *task = &log->tasks.items[log->tasks.count++];
        *task = (struct logged_task){(uint64_t)row.start_ns, store_key(row.stream, row.task, row.context, row.batch),
                                     .end = (uint64_t)row.start_ns +
                                            (uint64_t)(row.exact_ns - floor(row.exact_ns) + row.duration_ns)};
        set_type(setup, task, row.type);
    }
    sort_by_time(store->scratch, log->tasks.items, log->tasks.count, sizeof *log->tasks.items);
}

struct task_log stored_read_log(struct store *store, size_t device)
{
    const struct raw_setup *setup = &store->capture->devices.items[device].setup;
    struct task_log log = {0};
    read_tasks(store, setup, &log);
    const struct table *table = store_table(store, setup, "step_trace.db", "StepTrace",
                                            "timestamp, model_id, index_id, stream_id, task_id, tag_id");
    struct {
        int64_t time, model, index, stream, task, tag;
    } row;
    FOR_EACH_STORED(row, table)
    {
        ARENA_PUSH(store->scratch, log.points.items, log.points.count,
                   (struct trace_point){0, (uint64_t)row.time, (uint32_t)row.model, (uint32_t)row.index,
                                        (uint16_t)row.stream, (uint16_t)row.task, (uint16_t)row.tag});
    }
    task_log_take_marks(store->scratch, setup, device, &log);
    for (struct trace_point *point = log.points.items; log.points.count && point < log.points.items + log.points.count;
         point++)
        point->time = (uint64_t)MAX_OF(raw_clock_ns(&setup->clock, point->time) - setup->monotonic_offset_ns, 0);
    return log;
}

void stored_read_frequencies(struct store *store, size_t device)
{
    const struct raw_setup *setup = &store->capture->devices.items[device].setup;
    const struct table *table = store_table(store, setup, "freq.db", "FreqParse", "syscnt, freq");
    struct frequency_changes changes = {ARENA_ARRAY(store->scratch, struct raw_frequency, table->row_count)};
    struct {
        int64_t time, mhz;
    } row;
    FOR_EACH_STORED(row, table)
    {
        changes.items[changes.count++] =
            (struct raw_frequency){raw_clock_ns(&setup->clock, (uint64_t)row.time), (uint32_t)row.mhz};
    }
    sort_by_time(store->scratch, changes.items, changes.count, sizeof *changes.items);
    frequencies_add(store->capture, device, &changes);
}

/* A column may have a unit, or "_extra", after the name that the database gives it. */
static const double *column_of(const struct table *table, const char *name)
{
    size_t size = strlen(name);
    for (size_t i = 0; i < table->column_count; i++) {
        const char *own = table->columns[i].name;
        if (!strncmp(own, name, size) && (!own[size] || own[size] == '(' || !strcmp(own + size, "_extra")))
            return table->columns[i].reals;
    }
    return NULL;
}

static int64_t id_at(const double *ids, size_t row, int64_t fallback)
{
    return ids && ids[row] >= 0 && ids[row] <= UINT32_MAX ? (int64_t)ids[row] : fallback;
}

/* The runs with one key take its rows in turn. Rows from msprof's Python path have no batch. */
static void attach_rows(struct store *store, struct raw_device *device, const struct table *table)
{
    const double *streams = column_of(table, "stream_id"), *ids = column_of(table, "task_id");
    const double *contexts = column_of(table, "subtask_id"), *batches = column_of(table, "batch_id");
    bool has_batches = id_at(batches, 0, -1) >= 0;
    struct keymap firsts = {store->scratch};
    uint32_t *next = ARENA_ARRAY(store->scratch, uint32_t, table->row_count);
    for (size_t row = table->row_count; row--;) {
        uint32_t *first =
            keymap_at(&firsts, store_key(id_at(streams, row, -1), id_at(ids, row, -1), id_at(contexts, row, -1),
                                         has_batches ? id_at(batches, row, 0) : 0));
        next[row] = *first;
        *first = (uint32_t)row;
    }
    for (size_t i = 0; i < device->task_count; i++) {
        struct raw_task *task = &store->capture->tasks.items[device->first_task + i];
        task_key key = has_batches ? task->key : key_with_batch(task->key, 0);
        if (keymap_get(&firsts, key) == NO_ROW)
            continue;
        uint32_t *first = keymap_at(&firsts, key);
        task->counters[CORE_CUBE] = *first;
        task->has_counters = true;
        *first = next[*first];
    }
}

static bool keep_metrics(struct store *store, struct raw_device *device, const struct table *table)
{
    const struct raw_capture *capture = store->capture;
    size_t count = capture->metrics.count;
    device->stored_metrics = ARENA_ARRAY(capture->arena, double, count * table->row_count);
    for (size_t i = 0; i < count; i++) {
        const double *values = column_of(table, raw_text(capture, capture->metrics.items[i].name)->chars);
        if (!values)
            return false;
        for (size_t row = 0; row < table->row_count; row++)
            device->stored_metrics[row * count + i] = isfinite(values[row]) ? values[row] : 0;
    }
    return true;
}

void stored_read_counters(struct store *store)
{
    struct raw_capture *capture = store->capture;
    bool has_chosen = false;
    for (size_t i = 0; i < capture->devices.count; i++) {
        struct raw_device *device = &capture->devices.items[i];
        const struct table *table = store_table(store, &device->setup, "metric_summary.db", "MetricSummary", NULL);
        if (!device->task_count || !table->row_count)
            continue;
        if (!has_chosen)
            metrics_choose_for(capture, &device->setup);
        has_chosen = true;
        if (keep_metrics(store, device, table))
            attach_rows(store, device, table);
        else
            reading_note(capture->reading,
                         "%s: metric_summary.db has other counters than sample.json names, and is left out",
                         device->setup.name);
    }
}
