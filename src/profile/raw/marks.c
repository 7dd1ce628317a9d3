#include "profile/raw/marks.h"

#include "base/buffer.h"
#include "profile/raw/bytes.h"
#include "profile/raw/order.h"

enum {
    MARK_FORM = 24,
    MARK_SEGMENT = 26,
    MARK_THREAD = 40,
    MARK_CATEGORY = 44,
    MARK_TYPE = 48,
    MARK_PAYLOAD_TYPE = 52
};
enum { MARK_PAYLOAD = 56, MARK_BEGIN = 64, MARK_END = 72, MARK_ID = 80, MARK_DOMAIN = 88, MARK_MESSAGE_TYPE = 96 };
enum { MARK_MESSAGE = 100, MESSAGE_SIZE = 156, FORM_STAMP = 0, FORM_WITH_ID = 1 };

/* A long message is spread over several records with one id. */
struct segment {
    uint64_t place; /* the mark, and the segment's number */
    const struct text *bytes;
};

struct mark_reader {
    struct raw_capture *capture;
    struct keymap mark_of_id;
    struct text_pool *pool;
    ROWS_OF(struct segment, segments);
    size_t other_count;
};

static struct raw_mark decode(struct raw_capture *capture, const uint8_t *record)
{
    uint32_t type = u32_at(record, MARK_TYPE), domain = keymap_get(&capture->names.hashes, u64_at(record, MARK_DOMAIN));
    struct raw_mark mark = {host_ns(capture, u64_at(record, MARK_BEGIN)), host_ns(capture, u64_at(record, MARK_END)),
                            .thread = u32_at(record, MARK_THREAD),
                            .type = enum_name(ENUM_MSTX_EVENT_TYPE, type) ? (uint16_t)type : UINT16_MAX};
    if (u16_at(record, MARK_FORM) == FORM_WITH_ID) {
        mark.connection = FIRST_MARK_CONNECTION + (int64_t)(u64_at(record, MARK_ID) & LATEST_NS);
        mark.category = UINT32_MAX;
        mark.domain = domain == NO_ROW ? name_of(&capture->names, "invalid") : domain;
        return mark;
    }
    mark.connection = FIRST_MARK_CONNECTION - 1;
    mark.category = u32_at(record, MARK_CATEGORY);
    mark.payload = (int64_t)u64_at(record, MARK_PAYLOAD);
    mark.payload_type = u32_at(record, MARK_PAYLOAD_TYPE);
    mark.message_type = u32_at(record, MARK_MESSAGE_TYPE);
    mark.domain = NAME_EMPTY;
    return mark;
}

static void add_record(void *context, const uint8_t *record, bool is_aging)
{
    (void)is_aging;
    struct mark_reader *reader = context;
    struct raw_capture *capture = reader->capture;
    uint16_t form = u16_at(record, MARK_FORM);
    if (form != FORM_STAMP && form != FORM_WITH_ID) {
        reader->other_count++;
        return;
    }
    uint32_t none = NO_ROW,
             *mark = form == FORM_STAMP ? &none : keymap_at(&reader->mark_of_id, u64_at(record, MARK_ID));
    if (*mark == NO_ROW)
        capture->marks.items[ *mark = (uint32_t)capture->marks.count++] = decode(capture, record);
    const char *message = (const char *)record + MARK_MESSAGE;
    reader->segments.items[reader->segments.count++] =
        (struct segment){((uint64_t)*mark + 1) << 16 | u16_at(record, MARK_SEGMENT),
                         text_intern(reader->pool, message, strnlen(message, MESSAGE_SIZE))};
}

bool marks_read(struct raw_capture *capture, struct error *error)
{
    const struct record_kind *kind = &RECORD_KINDS[KIND_MSTX];
    size_t most = slices_most_records(&capture->host.slices, kind), kept = 0;
    struct arena *scratch = arena_temporary(capture->arena);
    struct mark_reader reader = {
        capture, {scratch}, text_pool_create(scratch), {ARENA_ARRAY(scratch, struct segment, most)}};
    struct raw_mark *marks = capture->marks.items = ARENA_ARRAY(capture->arena, struct raw_mark, most);
    bool ok = slices_read(&capture->host.slices, kind, capture->reading, add_record, &reader, error);
    if (reader.other_count)
        reading_note(capture->reading, "host: mstx records of an unknown form are left out: %zu", reader.other_count);
    const struct segment *segment = reader.segments.items, *end = segment + reader.segments.count;
    sort_by_time(scratch, reader.segments.items, reader.segments.count, sizeof *segment);
    struct buffer message = {.arena = scratch};
    for (size_t i = 0; i < capture->marks.count; i++) {
        for (message.size = 0; segment < end && segment->place >> 16 == i + 1; segment++)
            buffer_append(&message, segment->bytes->chars, segment->bytes->size);
        marks[i].message = name_of(&capture->names, buffer_string(&message));
        if (marks[i].start_ns >= capture->host.start_ns)
            marks[kept++] = marks[i];
    }
    capture->marks.count = kept;
    arena_destroy(scratch);
    return ok;
}
