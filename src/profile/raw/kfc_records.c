#include "profile/raw/kfc_records.h"

#include "profile/raw/order.h"
#include "profile/raw/stars.h"

enum { GROUP_HASH = 24, GROUP_KERNEL_STREAM = 44, GROUP_STREAM_COUNT = 48, GROUP_STREAMS = 52, MOST_GROUP_STREAMS = 8 };
enum { COMMUNICATION_TURN = 4, COMPUTE_TURN = 5, OPERATOR = 10, FLIP = 11, EDGE = 12, TASKS = 13 };

void kfc_streams_add(struct kfc_streams *streams, uint64_t group, uint16_t stream, bool has_kernels)
{
    size_t number = ARENA_PUSH(streams->kernel_streams.arena, streams->all.items, streams->all.count,
                               (struct kfc_stream){group, stream, has_kernels});
    if (has_kernels)
        *keymap_at(&streams->kernel_streams, stream) = (uint32_t)number;
}

static void add_group(void *context, const uint8_t *record, bool is_aging)
{
    (void)is_aging;
    struct kfc_streams *streams = context;
    uint64_t group = u64_at(record, GROUP_HASH);
    kfc_streams_add(streams, group, u16_at(record, GROUP_KERNEL_STREAM), true);
    for (size_t i = 0; i < MIN_OF(u32_at(record, GROUP_STREAM_COUNT), MOST_GROUP_STREAMS); i++)
        kfc_streams_add(streams, group, u16_at(record, GROUP_STREAMS + 4 * i), false);
}

bool kfc_streams_read(struct arena *arena, const struct slices *host, struct reading *reading,
                      const struct captured *captured, struct kfc_streams *streams, struct error *error)
{
    *streams = (struct kfc_streams){.kernel_streams.arena = arena};
    if (!slices_read(host, &RECORD_KINDS[KIND_KFC_GROUP], reading, add_group, streams, error))
        return false;
    for (size_t i = 0; i < captured->streams.count; i++) {
        uint32_t original = keymap_get(&streams->kernel_streams, captured->streams.items[i].original);
        if (original != NO_ROW)
            kfc_streams_add(streams, streams->all.items[original].group, captured->streams.items[i].stream, true);
    }
    return true;
}

struct kfc_reader {
    struct arena *arena;
    const struct raw_setup *setup;
    bool has_wide_streams;
    struct kfc_records *records;
    size_t other_count;
};

static task_key key_at(const struct kfc_reader *reader, const uint8_t *record, size_t stream_at, size_t task_at)
{
    return stars_ids(u16_at(record, stream_at), u16_at(record, task_at), NO_CONTEXT, reader->has_wide_streams, false);
}

static int64_t time_at(const struct kfc_reader *reader, const uint8_t *record, size_t at)
{
    return raw_clock_ns(&reader->setup->clock, u64_at(record, at));
}

/* A record has room for two tasks. An empty place has no group. */
static void add_tasks(struct kfc_reader *reader, const uint8_t *record)
{
    enum { NAME = 0, GROUP = 16, SOURCE = 24, TARGET = 28, NOTIFY = 40, TIME = 48, ESTIMATE = 56, BYTES = 80 };
    enum { TASK = 88, STREAM = 96, PLANE = 98, DATA_TYPE = 101, LINK = 102, TRANSPORT = 103, RDMA = 104, SIZE = 116 };
    for (const uint8_t *at = record + HOST_BODY; at < record + HOST_BODY + (size_t)2 * SIZE; at += SIZE) {
        struct kfc_task task = {time_at(reader, at, TIME),
                                key_at(reader, at, STREAM, TASK),
                                u64_at(at, NAME),
                                {.size_bytes = u64_at(at, BYTES),
                                 .notify_id = u64_at(at, NOTIFY),
                                 .group = u64_at(at, GROUP),
                                 .source = u32_at(at, SOURCE),
                                 .target = u32_at(at, TARGET),
                                 .plane = u16_at(at, PLANE),
                                 .rdma_type = at[RDMA],
                                 .transport = at[TRANSPORT],
                                 .data_type = at[DATA_TYPE],
                                 .link = at[LINK],
                                 .is_described = true}};
        memcpy(&task.transfer.estimate_us, at + ESTIMATE, sizeof task.transfer.estimate_us);
        if (task.transfer.group)
            ARENA_PUSH(reader->arena, reader->records->tasks.items, reader->records->tasks.count, task);
    }
}

void kfc_add_turn(struct arena *arena, const struct raw_setup *setup, struct kfc_records *records, bool computes,
                  const uint64_t *times, task_key key, uint8_t turn)
{
    static const char *const PHASES[2][MOST_TURN_TIMES] = {
        {"StartServer", "TaskWaitRequest", "TaskOrchestration", "TaskLaunch", "TaskExecute", "Finalize"},
        {"WaitCompute", "Compute"}};
    for (size_t i = 0; PHASES[computes][i]; i++) {
        struct kfc_phase phase = {raw_clock_ns(&setup->clock, times[i]),
                                  raw_clock_span_ns(&setup->clock, times[i], times[i + 1]), key, PHASES[computes][i],
                                  turn};
        if (phase.start_ns >= setup->start_ns && times[i] <= times[i + 1])
            ARENA_PUSH(arena, records->phases.items, records->phases.count, phase);
    }
}

/* The record has the times, then 12 other bytes, the ids, and the turn's number. */
static void add_turn(struct kfc_reader *reader, const uint8_t *record, bool computes)
{
    uint64_t times[MOST_TURN_TIMES];
    memcpy(times, record + HOST_BODY, sizeof times);
    size_t ids_at = HOST_BODY + sizeof *times * (computes ? 3 : MOST_TURN_TIMES) + 12;
    kfc_add_turn(reader->arena, reader->setup, reader->records, computes, times,
                 key_at(reader, record, ids_at, ids_at + 2), record[ids_at + 6]);
}

static void add_record(void *context, const uint8_t *record, bool is_aging)
{
    enum { OP_FLAGS = 24, OP_GROUP = 42, OP_STREAM = 54, OP_TASK = 56 };
    enum { EDGE_KERNEL_STREAM = 24, EDGE_KERNEL_TASK = 26, EDGE_STREAM = 28, EDGE_TASK = 30, EDGE_WHICH = 32 };
    (void)is_aging;
    struct kfc_reader *reader = context;
    struct kfc_records *records = reader->records;
    uint32_t type = u32_at(record, HOST_TYPE);
    int64_t time_ns = time_at(reader, record, HOST_TIME);
    if (type == TASKS)
        add_tasks(reader, record);
    else if (type == COMMUNICATION_TURN || type == COMPUTE_TURN)
        add_turn(reader, record, type == COMPUTE_TURN);
    else if (type == OPERATOR)
        ARENA_PUSH(reader->arena, records->operators.items, records->operators.count,
                   (struct kfc_operator){time_ns, u64_at(record, OP_GROUP),
                                         key_stream(key_at(reader, record, OP_STREAM, OP_TASK)), record[OP_FLAGS]});
    else if (type == EDGE && u16_at(record, EDGE_WHICH) <= 1)
        ARENA_PUSH(reader->arena, records->edges.items, records->edges.count,
                   (struct kfc_edge){time_ns, key_at(reader, record, EDGE_STREAM, EDGE_TASK),
                                     key_stream(key_at(reader, record, EDGE_KERNEL_STREAM, EDGE_KERNEL_TASK)),
                                     u16_at(record, EDGE_WHICH) == 1});
    else if (type != FLIP) /* tasks are told apart by their times instead */
        reader->other_count++;
}

void kfc_records_sort(struct arena *arena, struct kfc_records *records)
{
    sort_by_time(arena, records->tasks.items, records->tasks.count, sizeof *records->tasks.items);
    sort_by_time(arena, records->operators.items, records->operators.count, sizeof *records->operators.items);
    sort_by_time(arena, records->edges.items, records->edges.count, sizeof *records->edges.items);
}

bool kfc_records_read(struct arena *arena, const struct raw_capture *capture, size_t device, struct reading *reading,
                      struct kfc_records *records, struct error *error)
{
    const struct raw_setup *setup = &capture->devices.items[device].setup;
    struct kfc_reader reader = {arena, setup, capture->has_wide_streams, records};
    *records = (struct kfc_records){0};
    if (!slices_read(&setup->slices, &RECORD_KINDS[KIND_AI_CPU], reading, add_record, &reader, error))
        return false;
    if (reader.other_count)
        reading_note(reading, "%s: aicpu.data: records that are not of communication are not decoded, and are left out",
                     setup->slices.shown);
    kfc_records_sort(arena, records);
    return true;
}
