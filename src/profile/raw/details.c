#include "profile/raw/details.h"

#include "profile/raw/bytes.h"
#include "profile/raw/nesting.h"
#include "profile/raw/order.h"

struct detail_reader {
    struct details *details;
    enum kind kind;
};

/* Copies the part of a body that matters, with any count in it made safe, and returns its size. */
static size_t trim_body(enum kind kind, const uint8_t *record, uint8_t *body)
{
    static const uint8_t SIZES[KIND_COUNT] = {
        [KIND_NODE] = 28, [KIND_ATTRIBUTES] = 20, [KIND_HCCL_OP] = 26, [KIND_HCCL_TASK] = 116, [KIND_MEMCPY] = 18};
    memcpy(body, record + HOST_BODY, RECORD_KINDS[kind].size - HOST_BODY);
    if (kind == KIND_HCCL_TASK) {
        memset(body + HCCL_TAG, 0, sizeof(uint64_t));
        memset(body + HCCL_ADDRESSES, 0, 2 * sizeof(uint64_t));
    }
    if (SIZES[kind])
        return SIZES[kind];
    uint32_t count = MIN_OF(u32_at(body, LIST_COUNT), kind == KIND_TENSORS ? MOST_TENSORS : MOST_CONTEXTS);
    memcpy(body + LIST_COUNT, &count, sizeof count);
    return LIST_ITEMS + count * (kind == KIND_TENSORS ? TENSOR_SIZE : sizeof(uint32_t));
}

static void add_record(void *context, const uint8_t *record, bool is_aging)
{
    struct detail_reader *reader = context;
    struct details *details = reader->details;
    uint8_t body[256];
    size_t size = trim_body(reader->kind, record, body);
    details->all.items[details->all.count++] = (struct detail){u64_at(record, HOST_TIME),
                                                               u32_at(record, HOST_THREAD),
                                                               memo_add(&details->bodies, body, size),
                                                               NO_ROW,
                                                               u16_at(record, HOST_LEVEL),
                                                               (uint8_t)reader->kind,
                                                               is_aging};
}

/* At level 0 a kernel takes its name from whichever record it has. */
static bool is_wanted(const struct raw_setup *host, bool wants_shapes, enum kind kind)
{
    return wants_shapes || host->is_level_0 || (kind != KIND_TENSORS && kind != KIND_ATTRIBUTES);
}

bool details_read(struct arena *arena, const struct raw_setup *host, bool wants_shapes, struct reading *reading,
                  struct details *details, struct error *error)
{
    size_t most = 0;
    for (enum kind kind = KIND_NODE; kind <= KIND_MEMCPY; kind++)
        most += slices_most_records(&host->slices, &RECORD_KINDS[kind]);
    *details = (struct details){{ARENA_ARRAY(arena, struct detail, most)}, {.index.arena = arena}};
    for (enum kind kind = KIND_NODE; kind <= KIND_MEMCPY; kind++)
        if (is_wanted(host, wants_shapes, kind) && !slices_read(&host->slices, &RECORD_KINDS[kind], reading, add_record,
                                                                &(struct detail_reader){details, kind}, error))
            return false;
    sort_by_time(arena, details->all.items, details->all.count, sizeof *details->all.items);
    return true;
}

void details_attach(struct arena *arena, struct details *details, const struct raw_capture *capture)
{
    struct nesting nesting = nesting_begin(arena, capture);
    struct detail *all = details->all.items;
    for (struct detail *detail = all; detail < all + details->all.count; detail++) {
        bool is_hccl = detail->kind == KIND_HCCL_TASK || (detail->kind == KIND_CONTEXTS && detail->level == LEVEL_HCCL);
        const struct open_calls *calls = nesting_at(&nesting, detail->thread, detail->time);
        if (detail->kind != KIND_MEMCPY) /* the call, until the lists are linked */
            detail->next = outermost_call(capture, calls, is_hccl ? LEVEL_HCCL : LEVEL_NODE, detail->kind == KIND_NODE);
    }
    details->first_of_api = ARENA_ARRAY(arena, uint32_t, capture->apis.count);
    memset(details->first_of_api, 0xff, capture->apis.count * sizeof *details->first_of_api);
    for (size_t i = details->all.count; i--;) {
        uint32_t api = all[i].next;
        if (api == NO_ROW)
            continue;
        all[i].next = details->first_of_api[api];
        details->first_of_api[api] = (uint32_t)i;
    }
}

const struct detail *detail_from(const struct details *details, uint32_t number, enum kind kind)
{
    while (number != NO_ROW && details->all.items[number].kind != kind)
        number = details->all.items[number].next;
    return number == NO_ROW ? NULL : &details->all.items[number];
}
