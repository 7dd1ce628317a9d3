#include "profile/raw/apis.h"

#include "profile/raw/bytes.h"
#include "profile/raw/order.h"

enum { API_REQUEST = 12, API_BEGIN = 16, API_END = 24, API_ITEM = 32 };
#define IS_EVENT UINT64_MAX /* in place of the end */

struct api_reader {
    struct raw_capture *capture;
    struct memo labels, events;
    uint64_t *event_begins; /* for each of `events`: 0 unless one is open */
    size_t event_count;
};

struct api_label api_label_of(const struct raw_names *names, uint16_t level, name_id family, name_id function,
                              name_id item)
{
    name_id type_name = level == LEVEL_ACL ? function : family, name = level == LEVEL_HCCL ? item : type_name;
    const struct text *type = name_text(names, type_name);
    return (struct api_label){
        .level = level,
        .is_model_load = text_is(name_text(names, name), "ModelLoad"),
        .is_event = level == LEVEL_ACL && (text_is(type, "aclrtRecordEvent") || text_is(type, "aclrtStreamWaitEvent")),
        .is_master = text_is(type, "master"),
        .hosts_kernels =
            !(level == LEVEL_NODE && text_is(type, "step_info")) && !text_starts_with(name_text(names, item), "Lccl"),
        .name = name,
        .family = family,
        .function = function,
        .item = item,
    };
}

static struct api_label describe(struct raw_names *names, uint16_t level, uint32_t type, uint64_t item)
{
    name_id type_name = name_of_type(names, level, type);
    bool is_number =
        level == LEVEL_MODEL || !item || (level == LEVEL_NODE && text_is(name_text(names, type_name), "step_info"));
    name_id family = level == LEVEL_ACL ? name_of_enum(names, ENUM_ACL_FAMILY, type >> 16) : type_name;
    name_id function = level == LEVEL_ACL ? type_name : name_of(names, "0");
    struct api_label label = api_label_of(names, level, family, function,
                                          is_number ? name_of_number(names, item) : name_of_hash(names, item));
    label.item_id = item;
    return label;
}

static uint32_t label_of(struct api_reader *reader, const uint8_t *record)
{
    struct raw_capture *capture = reader->capture;
    uint64_t key[] = {u64_at(record, 0), u64_at(record, API_ITEM)};
    uint32_t label = memo_add(&reader->labels, key, sizeof key);
    if (label == capture->labels.count)
        ARENA_PUSH(capture->arena, capture->labels.items, capture->labels.count,
                   describe(&capture->names, u16_at(record, HOST_LEVEL), u32_at(record, HOST_TYPE), key[1]));
    return label;
}

static void add_record(void *context, const uint8_t *record, bool is_aging)
{
    (void)is_aging;
    struct api_reader *reader = context;
    struct raw_api api = {u64_at(record, API_BEGIN), u64_at(record, API_END), u32_at(record, HOST_THREAD),
                          label_of(reader, record)};
    if (api.end == IS_EVENT) {
        uint32_t key[] = {api.label, api.thread, u32_at(record, API_REQUEST)};
        uint32_t event = memo_add(&reader->events, key, sizeof key);
        if (event == reader->event_count)
            ARENA_PUSH(reader->events.index.arena, reader->event_begins, reader->event_count, 0);
        api.end = api.begin;
        api.begin = reader->event_begins[event];
        reader->event_begins[event] = api.begin ? 0 : api.end;
    }
    if (api.begin)
        reader->capture->apis.items[reader->capture->apis.count++] = api;
}

/* Of calls that begin together, the outer one has the higher level. Levels are few, and so are such calls. */
static void order_ties(struct raw_capture *capture)
{
    enum { MOST_TIES = 16 };
    struct raw_api *apis = capture->apis.items;
    const struct api_label *labels = capture->labels.items;
    for (size_t i = 1; i < capture->apis.count; i++) {
        for (size_t at = i; at && i - at < MOST_TIES && apis[at - 1].begin == apis[at].begin; at--) {
            if (labels[apis[at - 1].label].level >= labels[apis[at].label].level)
                break;
            struct raw_api outer = apis[at];
            apis[at] = apis[at - 1];
            apis[at - 1] = outer;
        }
    }
}

/* A call that ended before the capture began is shown only inside a ModelLoad of its thread. In order of start, the
 * index of those ranges is just each thread's latest end. */
void apis_choose_shown(struct raw_capture *capture, struct arena *scratch)
{
    const struct raw_api *apis = capture->apis.items;
    struct keymap loads = {scratch};
    capture->shown_apis.items = ARENA_ARRAY(capture->arena, uint32_t, capture->apis.count);
    bool has_begun = false;
    for (size_t i = 0, ahead = 0; i < capture->apis.count; i++) {
        has_begun = has_begun || host_ns(capture, apis[i].begin) >= capture->host.start_ns;
        for (; ahead < capture->apis.count && apis[ahead].begin <= apis[i].begin; ahead++) {
            if (!capture->labels.items[apis[ahead].label].is_model_load)
                continue;
            uint32_t *latest = keymap_at(&loads, apis[ahead].thread);
            *latest = *latest != NO_ROW && apis[*latest].end > apis[ahead].end ? *latest : (uint32_t)ahead;
        }
        uint32_t load = has_begun ? NO_ROW : keymap_get(&loads, apis[i].thread);
        if ((has_begun && apis[i].end >= apis[i].begin) || host_ns(capture, apis[i].end) >= capture->host.start_ns ||
            (load != NO_ROW && apis[i].end <= apis[load].end))
            capture->shown_apis.items[capture->shown_apis.count++] = (uint32_t)i;
    }
}

bool apis_read(struct raw_capture *capture, struct reading *reading, struct error *error)
{
    struct arena *scratch = arena_temporary(capture->arena);
    struct api_reader reader = {capture, {.index.arena = scratch}, {.index.arena = scratch}};
    const struct record_kind *kind = &RECORD_KINDS[KIND_API];
    capture->apis.items = ARENA_ARRAY(capture->arena, struct raw_api, slices_most_records(&capture->host.slices, kind));
    bool ok = slices_read(&capture->host.slices, kind, reading, add_record, &reader, error);
    size_t open_count = 0;
    for (size_t i = 0; i < reader.event_count; i++)
        open_count += reader.event_begins[i] != 0;
    if (open_count)
        reading_note(reading, "host: events that began and never ended: %zu", open_count);
    sort_by_time(scratch, capture->apis.items, capture->apis.count, sizeof *capture->apis.items);
    order_ties(capture);
    apis_choose_shown(capture, scratch);
    arena_destroy(scratch);
    return ok;
}
