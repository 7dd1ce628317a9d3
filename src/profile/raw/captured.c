#include "profile/raw/captured.h"

#include "profile/raw/bytes.h"
#include "profile/raw/details.h"
#include "profile/raw/order.h"

enum { STREAM_STATUS = 24, STREAM_OWN = 26, STREAM_ORIGINAL = 28, STREAM_MODEL = 30, STREAM_DEVICE = 32, BEGAN = 0 };
enum { KERNEL_MODEL = 0, KERNEL_DEVICE = 4, KERNEL_STREAM = 8, KERNEL_TASK = 12, KERNEL_TENSOR_COUNT = 60 };
enum { ANY_MODEL = 0xffff };

static uint64_t stream_key(uint16_t device, uint16_t stream)
{
    return (uint64_t)device << 16 | stream;
}

static uint64_t kernel_key(uint16_t device, uint16_t stream, uint16_t task, uint16_t model)
{
    return stream_key(device, stream) << 32 | (uint64_t)task << 16 | model;
}

static void add_stream(void *context, const uint8_t *record, bool is_aging)
{
    (void)is_aging;
    struct captured *captured = context;
    if (u16_at(record, STREAM_STATUS) == BEGAN)
        ARENA_PUSH(captured->current_of_stream.arena, captured->streams.items, captured->streams.count,
                   (struct captured_stream){u64_at(record, HOST_TIME), record[STREAM_DEVICE],
                                            u16_at(record, STREAM_OWN), u16_at(record, STREAM_ORIGINAL),
                                            u16_at(record, STREAM_MODEL), NO_ROW, -1});
}

/* A stream's ids are used again by a later graph, so the model is part of the key. */
static void add_kernel(struct captured *captured, const uint8_t *body, size_t size, bool is_aging)
{
    struct arena *arena = captured->kernel_of_task.arena;
    size_t tensor_count = MIN_OF(u32_at(body, KERNEL_TENSOR_COUNT), (size - CAPTURED_TENSORS) / TENSOR_SIZE);
    const struct text *kept = text_new(arena, (const char *)body, CAPTURED_TENSORS + tensor_count * TENSOR_SIZE);
    size_t number =
        ARENA_PUSH(arena, captured->kernels.items, captured->kernels.count, (struct captured_kernel){kept, is_aging});
    const uint16_t models[] = {u16_at(body, KERNEL_MODEL), ANY_MODEL};
    for (size_t i = 0; i < COUNT_OF(models); i++)
        *keymap_at(&captured->kernel_of_task, kernel_key(u16_at(body, KERNEL_DEVICE), u16_at(body, KERNEL_STREAM),
                                                         u16_at(body, KERNEL_TASK), models[i])) = (uint32_t)number;
}

static void add_fixed_kernel(void *captured, const uint8_t *record, bool is_aging)
{
    add_kernel(captured, record + HOST_BODY, RECORD_KINDS[KIND_CAPTURED_KERNEL].size - HOST_BODY, is_aging);
}

/* These records say how long they are. The size must fit the count of tensors, which also finds the next record after
 * one that is damaged. */
static size_t long_record_size(const uint8_t *record, size_t room)
{
    if (room < HOST_BODY + CAPTURED_TENSORS || u16_at(record, 0) != RECORD_KINDS[KIND_CAPTURED_KERNEL].magic)
        return 0;
    uint64_t size = CAPTURED_TENSORS + (uint64_t)u32_at(record, HOST_BODY + KERNEL_TENSOR_COUNT) * TENSOR_SIZE;
    return size == u32_at(record, HOST_BODY_SIZE) && HOST_BODY + size <= room ? HOST_BODY + size : 0;
}

static bool read_long_kernels(const struct slices *host, struct reading *reading, struct captured *captured,
                              struct error *error)
{
    const char *kind = RECORD_KINDS[KIND_CAPTURED_LONG_KERNEL].name;
    struct arena *scratch = arena_create();
    size_t size, bad_bytes = 0;
    const uint8_t *bytes = (const uint8_t *)slices_text(scratch, host, kind, &size, error);
    for (size_t at = 0, record_size; bytes && at < size; at += MAX_OF(record_size, 1)) {
        if ((record_size = long_record_size(bytes + at, size - at)))
            add_kernel(captured, bytes + at + HOST_BODY, record_size - HOST_BODY, false);
        bad_bytes += !record_size;
    }
    slices_note(host, kind, reading, bad_bytes, "bytes of incomplete records left out");
    arena_destroy(scratch);
    return bytes != NULL;
}

bool captured_read(struct arena *arena, const struct slices *host, struct reading *reading, struct captured *captured,
                   struct error *error)
{
    *captured = (struct captured){.current_of_stream.arena = arena, .kernel_of_task.arena = arena};
    if (!slices_read(host, &RECORD_KINDS[KIND_CAPTURED_STREAM], reading, add_stream, captured, error))
        return false;
    struct captured_stream *streams = captured->streams.items;
    sort_by_time(arena, streams, captured->streams.count, sizeof *streams);
    for (size_t i = captured->streams.count; i--;) {
        uint32_t *first = keymap_at(&captured->current_of_stream, stream_key(streams[i].device, streams[i].stream));
        streams[i].next = *first;
        *first = (uint32_t)i;
    }
    return slices_read(host, &RECORD_KINDS[KIND_CAPTURED_KERNEL], reading, add_fixed_kernel, captured, error) &&
           read_long_kernels(host, reading, captured, error);
}

/* The stream is the graph's until it is destroyed, which starts another batch. */
uint32_t captured_model(struct captured *captured, const struct track *track)
{
    uint64_t key = stream_key(track->device, key_stream(track->key));
    uint32_t number = keymap_get(&captured->current_of_stream, key);
    if (number == NO_ROW)
        return UINT32_MAX;
    struct captured_stream *streams = captured->streams.items;
    while (streams[number].next != NO_ROW && streams[streams[number].next].time <= track->time)
        number = *keymap_at(&captured->current_of_stream, key) = streams[number].next;
    struct captured_stream *stream = &streams[number];
    if (track->time < stream->time)
        return UINT32_MAX;
    stream->batch = stream->batch < 0 ? key_batch(track->key) : stream->batch;
    return stream->batch == key_batch(track->key) ? stream->model : UINT32_MAX;
}

const struct captured_kernel *captured_kernel(const struct captured *captured, const struct track *track,
                                              uint32_t model)
{
    uint32_t number = keymap_get(&captured->kernel_of_task, kernel_key(track->device, key_stream(track->key),
                                                                       key_task(track->key), (uint16_t)model));
    return number == NO_ROW ? NULL : &captured->kernels.items[number];
}
