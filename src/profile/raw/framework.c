#include "profile/raw/framework.h"

#include <jansson.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/number.h"
#include "base/quote.h"
#include "profile/raw/bytes.h"
#include "profile/raw/order.h"

/* Files, and the ends of their records, are lists of items: a type of 2 bytes, a size of 4, and the value. */
enum { ITEM_HEAD = 6, MOST_FIELDS = 9 };
enum { RANGE_START = 0, RANGE_END = 8, RANGE_SEQUENCE = 16, RANGE_PID = 24, RANGE_THREAD = 32, RANGE_FORWARD = 48 };
enum { RANGE_SIZE = 58, RANGE_NAME = 2, RANGE_TYPES = 3, RANGE_SHAPES = 4, RANGE_STACK = 8 };
enum { MARK_TIME = 0, MARK_CATEGORY = 8, MARK_CORRELATION = 16, MARK_THREAD = 24, MARK_PID = 32, MARK_SIZE = 40 };
enum { MARK_NAME = 1, ENQUEUE_BEGIN = 0, DEQUEUE_BEGIN = 2, DEQUEUE_END = 3 };

struct queue_mark {
    int64_t time_ns, correlation;
    const struct text *name;
    uint32_t thread;
    uint8_t category;
};

struct framework_reader {
    struct raw_capture *capture;
    struct framework *framework;
    struct raw_clock clock;
    struct arena *scratch;
    struct text_pool *pool;
    ROWS_OF(struct queue_mark, marks);
};

/* False at the end, or at an item that is cut off. */
static bool next_item(const uint8_t **at, const uint8_t *end, const uint8_t **value, size_t *size)
{
    if (end - *at < ITEM_HEAD || u32_at(*at, 2) > (size_t)(end - *at - ITEM_HEAD))
        return false;
    *size = u32_at(*at, 2);
    *value = *at + ITEM_HEAD;
    *at = *value + *size;
    return true;
}

static const struct text *intern(struct framework_reader *reader, const uint8_t *bytes, size_t size)
{
    uint8_t all_bits = 0;
    for (size_t i = 0; i < size; i++)
        all_bits |= bytes[i];
    if (all_bits < 0x80)
        return text_intern(reader->pool, (const char *)bytes, size);
    const char *clean = utf8_clean(reader->scratch, arena_strndup(reader->scratch, (const char *)bytes, size), false);
    return text_intern(reader->pool, clean, strlen(clean));
}

static void add_range(struct framework_reader *reader, const uint8_t *record, const struct text **fields)
{
    struct torch_ranges *list = &reader->framework->operators;
    reader->framework->pid = u32_at(record, RANGE_PID) & INT32_MAX;
    list->items[list->count++] =
        (struct torch_range){raw_clock_ns(&reader->clock, u64_at(record, RANGE_START)),
                             raw_clock_ns(&reader->clock, u64_at(record, RANGE_END)),
                             u32_at(record, RANGE_THREAD),
                             (int64_t)u64_at(record, RANGE_SEQUENCE),
                             (int64_t)u64_at(record, RANGE_FORWARD),
                             0,
                             fields[RANGE_NAME] ? fields[RANGE_NAME] : text_intern(reader->pool, "", 0),
                             fields[RANGE_TYPES],
                             fields[RANGE_SHAPES],
                             fields[RANGE_STACK]};
}

static void add_mark(struct framework_reader *reader, const uint8_t *record, const struct text **fields)
{
    if (u64_at(record, MARK_CATEGORY) > DEQUEUE_END)
        return;
    reader->framework->pid = u32_at(record, MARK_PID) & INT32_MAX;
    reader->marks.items[reader->marks.count++] =
        (struct queue_mark){raw_clock_ns(&reader->clock, u64_at(record, MARK_TIME)),
                            (int64_t)(u64_at(record, MARK_CORRELATION) & LATEST_NS), fields[MARK_NAME],
                            u32_at(record, MARK_THREAD), record[MARK_CATEGORY]};
}

/* Marks are not written in order of time. An end belongs to the last beginning with its thread and name. */
static void pair_marks(struct framework_reader *reader)
{
    const struct queue_mark *marks = reader->marks.items;
    struct memo queues = {.index.arena = reader->scratch};
    struct keymap open = {reader->scratch};
    sort_by_time(reader->scratch, reader->marks.items, reader->marks.count, sizeof *marks);
    for (uint32_t i = 0; i < reader->marks.count; i++) {
        bool is_dequeue = marks[i].category >= DEQUEUE_BEGIN;
        bool begins = marks[i].category == ENQUEUE_BEGIN || marks[i].category == DEQUEUE_BEGIN;
        const uint64_t queue[] = {(uintptr_t)marks[i].name, (uint64_t)marks[i].thread << 1 | is_dequeue};
        uint32_t *begin = keymap_at(&open, memo_add(&queues, queue, sizeof queue));
        struct torch_ranges *list = is_dequeue ? &reader->framework->dequeues : &reader->framework->enqueues;
        if (!begins && *begin != NO_ROW)
            list->items[list->count++] = (struct torch_range){marks[*begin].time_ns, marks[i].time_ns, marks[i].thread,
                                                              .correlation = marks[i].correlation, marks[i].name};
        *begin = begins ? i : NO_ROW;
    }
}

static bool is_kept(uint16_t field)
{
    return field <= RANGE_SHAPES || field == RANGE_STACK;
}

static bool read_file(struct framework_reader *reader, const char *path, bool has_marks, struct error *error)
{
    struct framework *framework = reader->framework;
    struct arena *arena = reader->capture->arena;
    size_t size, fixed_size = has_marks ? MARK_SIZE : RANGE_SIZE, count = 0, bad_count = 0, value_size;
    const uint8_t *start = (const uint8_t *)file_read(reader->scratch, path, (size_t)64 << 30, &size, error), *at,
                  *record;
    if (!start)
        return false;
    reader->capture->reading->counts.read_bytes += size;
    const uint8_t *end = start + size;
    for (at = start; next_item(&at, end, &record, &size);)
        count += size >= fixed_size;
    reader->marks.items = ARENA_ARRAY(reader->scratch, struct queue_mark, has_marks ? count : 0);
    struct torch_ranges *lists[] = {has_marks ? &framework->enqueues : &framework->operators, &framework->dequeues};
    for (size_t i = 0; i <= has_marks; i++)
        *lists[i] = (struct torch_ranges){ARENA_ARRAY(arena, struct torch_range, count)};
    for (at = start; next_item(&at, end, &record, &size);) {
        const struct text *fields[MOST_FIELDS] = {0};
        bad_count += size < fixed_size;
        if (size < fixed_size)
            continue;
        for (const uint8_t *field = record + fixed_size, *value; next_item(&field, record + size, &value, &value_size);)
            if (is_kept(u16_at(value - ITEM_HEAD, 0)) && value_size)
                fields[u16_at(value - ITEM_HEAD, 0)] = intern(reader, value, value_size);
        (has_marks ? add_mark : add_range)(reader, record, fields);
    }
    if (has_marks)
        pair_marks(reader);
    for (size_t i = 0; i <= has_marks; i++)
        sort_by_time(reader->scratch, lists[i]->items, lists[i]->count, sizeof *lists[i]->items);
    if (bad_count || at < end)
        reading_note(reader->capture->reading, "FRAMEWORK/%s: records left out for being cut off: %zu", path_name(path),
                     bad_count + (at < end));
    return true;
}

/* Times are the host's counts if profiler_info.json says so, and otherwise its monotonic clock. */
static struct raw_clock clock_of(const struct raw_capture *capture, struct arena *scratch, const char *folder)
{
    const char *path = arena_printf(scratch, "%s/profiler_info_%lld.json", folder, (long long)capture->rank);
    struct error ignored;
    size_t size;
    const char *text = file_read(scratch, capture->rank < 0 ? path_join(scratch, folder, "profiler_info.json") : path,
                                 16 << 20, &size, &ignored);
    json_t *info = text ? json_loads(text, JSON_DECODE_INT_AS_REAL, NULL) : NULL;
    bool has_counts = json_is_true(json_object_get(json_object_get(info, "start_info"), "syscnt_enable"));
    json_decref(info);
    struct raw_clock counts = capture->host.clock;
    counts.reference_ns -= capture->host.skew_ns; /* torch_npu leaves that out */
    return has_counts ? counts : (struct raw_clock){0, capture->host.monotonic_offset_ns, 1, 1};
}

static struct table *find_steps(struct arena *arena, const struct torch_ranges *operators)
{
    static const char PREFIX[] = "ProfilerStep#";
    struct table *steps = table_new(arena, "STEP_TIME", "id, startNs, endNs");
    for (const struct torch_range *range = operators->items; range < operators->items + operators->count; range++) {
        int64_t id;
        if (text_starts_with(range->name, PREFIX) &&
            number_parse_int(range->name->chars + strlen(PREFIX), range->name->size - strlen(PREFIX), &id))
            TABLE_APPEND(steps, INT(id), INT(range->start_ns), INT(range->end_ns));
    }
    return steps;
}

struct framework *framework_read(struct raw_capture *capture, const char *folder, struct error *error)
{
    struct arena *scratch = arena_temporary(capture->arena);
    struct framework *framework = ARENA_NEW(capture->arena, struct framework);
    framework->operators = framework->enqueues = framework->dequeues =
        (struct torch_ranges){ARENA_ARRAY(capture->arena, struct torch_range, 0)};
    struct framework_reader reader = {capture, framework, clock_of(capture, scratch, folder), scratch,
                                      text_pool_create(capture->arena)};
    const char *path = path_join(scratch, folder, "FRAMEWORK");
    struct buffer unknown = {.arena = scratch};
    struct folder_entry *entries = NULL;
    size_t count = 0;
    bool ok = !path_exists(path) || folder_list(scratch, path, &entries, &count, error);
    for (size_t i = 0; ok && i < count; i++) {
        bool has_marks = !strcmp(entries[i].name, "torch.op_mark");
        if (has_marks || !strcmp(entries[i].name, "torch.op_range"))
            ok = read_file(&reader, path_join(scratch, path, entries[i].name), has_marks, error);
        else
            buffer_printf(&unknown, "%s%s", unknown.size ? ", " : "", entries[i].name);
    }
    if (unknown.size)
        reading_note(capture->reading, "FRAMEWORK: these kinds of record are not decoded, and are left out: %s",
                     buffer_string(&unknown));
    framework->steps = find_steps(capture->arena, &framework->operators);
    arena_destroy(scratch);
    return ok ? framework : NULL;
}
