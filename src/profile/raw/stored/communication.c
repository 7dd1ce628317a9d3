/* The stored operators of communication, with the small tasks that the host queued and those of KFC. */
#include <stdlib.h>

#include "profile/raw/stored/store.h"

/* The columns that describe a small task, wherever it was queued. */
#define TRANSFER_COLUMNS                                                                                     \
    "group_name:text, notify_id:text, rdma_type:text, transport_type:text, data_type:text, link_type:text, " \
    "size, local_rank, remote_rank, plane_id"

struct stored_transfer {
    stored_text group, notify_id, rdma_type, transport, data_type, link;
    int64_t size_bytes, source, target, plane;
};

static struct raw_transfer transfer_from(const struct stored_transfer *row, double estimate_us)
{
    return (struct raw_transfer){(uint64_t)row->size_bytes,
                                 store_unsigned(row->notify_id, UINT64_MAX),
                                 store_unsigned(row->group, 0),
                                 isnan(estimate_us) ? -1 : estimate_us,
                                 NO_ROW,
                                 (uint32_t)row->source,
                                 (uint32_t)row->target,
                                 (int32_t)row->plane,
                                 NAME_NONE,
                                 (uint16_t)store_enum(ENUM_HCCL_RDMA_TYPE, row->rdma_type, HCCL_INVALID),
                                 (uint16_t)store_enum(ENUM_HCCL_TRANSPORT_TYPE, row->transport, HCCL_INVALID),
                                 (uint16_t)store_enum(ENUM_HCCL_DATA_TYPE, row->data_type, HCCL_INVALID),
                                 (uint16_t)store_enum(ENUM_HCCL_LINK_TYPE, row->link, HCCL_INVALID),
                                 .is_described = !text_is(row->group, "N/A")};
}

void stored_read_groups(struct store *store)
{
    struct raw_capture *capture = store->capture;
    struct kfc_streams *streams = ARENA_NEW(capture->arena, struct kfc_streams);
    streams->kernel_streams.arena = capture->arena;
    capture->kfc_streams = streams;
    const struct table *table = store_table(store, &capture->host, "mc2_comm_info.db", "Mc2CommInfo",
                                            "group_name:text, comm_stream_ids:text, aicpu_kfc_stream_id");
    struct {
        stored_text group, streams;
        int64_t kernel_stream;
    } row;
    FOR_EACH_STORED(row, table)
    {
        uint64_t group = store_unsigned(row.group, 0);
        kfc_streams_add(streams, group, (uint16_t)row.kernel_stream, true);
        for (const char *at = text_chars(row.streams); at && *at; at = strchr(at, ','), at = at ? at + 1 : NULL)
            kfc_streams_add(streams, group, (uint16_t)strtoul(at, NULL, 10), false);
    }
}

/* `outers` gets, for the connection of each kernel inside an operator, that of the operator. */
static void read_calls(struct store *store, struct keymap *calls, struct keymap *outers)
{
    struct raw_capture *capture = store->capture;
    const struct table *table =
        store_table(store, &capture->host, "hccl.db", "HCCLOP",
                    "connection_id, kfc_connection_id?, model_id, device_id, count, relay, retry, op_name:text, "
                    "op_type:text, alg_type:text, data_type:text, group_name:text");
    struct {
        int64_t connection, inner, model, device, count, relay, retry;
        stored_text name, type, algorithm, data_type, group;
    } row;
    FOR_EACH_STORED(row, table)
    {
        struct raw_call call = {store_connection(store, row.connection),
                                (uint32_t)row.model,
                                store_name(store, row.name),
                                store_name(store, row.type),
                                store_name(store, row.algorithm),
                                store_unsigned(row.group, 0),
                                row.count == NULL_INT ? UINT64_MAX : (uint64_t)row.count,
                                0,
                                (uint16_t)row.device,
                                (uint16_t)store_enum(ENUM_HCCL_DATA_TYPE, row.data_type, HCCL_INVALID),
                                (int8_t)row.relay,
                                (int8_t)row.retry,
                                !text_is(row.group, "N/A")};
        uint32_t *number = keymap_at(calls, call.connection);
        if (*number == NO_ROW)
            *number = (uint32_t)ARENA_PUSH(capture->arena, capture->calls.items, capture->calls.count, call);
        if (row.inner >= 0)
            *keymap_at(outers, store_connection(store, row.inner)) = call.connection;
    }
}

static void read_transfers(struct store *store, const struct keymap *calls, const struct keymap *outers)
{
    struct raw_capture *capture = store->capture;
    const struct table *table = store_table(store, &capture->host, "hccl.db", "HCCLTask",
                                            TRANSFER_COLUMNS ", device_id, stream_id, task_id, context_id, batch_id, "
                                                             "is_master, rank_size?, duration:real, name:text");
    struct {
        struct stored_transfer transfer;
        int64_t device, stream, task, context, batch, is_master, rank_count;
        double estimate_us;
        stored_text name;
    } row;
    FOR_EACH_STORED(row, table)
    {
        struct raw_launch *launch =
            store_launch(store, row.device, store_key(row.stream, row.task, row.context, row.batch));
        if (!launch)
            continue;
        struct raw_transfer transfer = transfer_from(&row.transfer, row.estimate_us);
        transfer.call = keymap_get(calls, keymap_get(outers, launch->connection));
        transfer.call = transfer.call == NO_ROW ? keymap_get(calls, launch->connection) : transfer.call;
        if (transfer.call == NO_ROW)
            continue;
        transfer.name = store_name(store, row.name);
        transfer.is_master = row.is_master == 1;
        if (transfer.is_described)
            capture->calls.items[transfer.call].rank_count = (uint32_t)row.rank_count;
        launch->transfer =
            (uint32_t)ARENA_PUSH(capture->arena, capture->transfers.items, capture->transfers.count, transfer);
    }
}

void stored_read_operators(struct store *store)
{
    struct raw_capture *capture = store->capture;
    struct keymap calls = {store->scratch}, outers = {store->scratch};
    read_calls(store, &calls, &outers);
    read_transfers(store, &calls, &outers);
    for (uint32_t i = 0; outers.count && i < capture->launches.count; i++) {
        uint32_t outer = keymap_get(&outers, capture->launches.items[i].connection);
        if (outer != NO_ROW)
            ARENA_PUSH(capture->arena, capture->nested_launches.items, capture->nested_launches.count,
                       (struct nested_launch){i, outer});
    }
}

static void read_kfc_tasks(struct store *store, const struct raw_setup *setup, struct kfc_records *records)
{
    const struct table *table =
        store_table(store, setup, "kfc_info.db", "KfcInfo",
                    TRANSFER_COLUMNS ", timestamp, stream_id, task_id, duration_estimated:real, op_name:text");
    struct {
        struct stored_transfer transfer;
        int64_t time_ns, stream, task;
        double estimate_us;
        stored_text name;
    } row;
    FOR_EACH_STORED(row, table)
    {
        struct kfc_task task = {store_time_ns(setup, row.time_ns), store_key(row.stream, row.task, -1, 0), 0,
                                transfer_from(&row.transfer, row.estimate_us)};
        task.transfer.name = store_name(store, row.name);
        ARENA_PUSH(store->scratch, records->tasks.items, records->tasks.count, task);
    }
}

static void read_turns(struct store *store, const struct raw_setup *setup, struct kfc_records *records, bool computes)
{
    const struct table *table =
        computes ? store_table(store, setup, "kfc_info.db", "KfcComputeTurn",
                               "stream_id, task_id, current_turn, wait_compute_start_time, compute_start_time, "
                               "compute_exe_end_time")
                 : store_table(store, setup, "kfc_info.db", "KfcCommTurn",
                               "stream_id, task_id, current_turn, server_start_time, wait_msg_start_time, "
                               "kfc_alg_exe_start_time, send_task_start_time, send_sqe_finish_time, rtsq_exe_end_time, "
                               "server_end_time");
    struct {
        int64_t stream, task, turn;
        uint64_t times[MOST_TURN_TIMES];
    } row = {0};
    for (size_t i = 0; store_row(table, i, &row, table->column_count * sizeof(union cell)); i++)
        kfc_add_turn(store->scratch, setup, records, computes, row.times, store_key(row.stream, row.task, -1, 0),
                     (uint8_t)row.turn);
}

struct kfc_records stored_read_kfc(struct store *store, const struct raw_setup *setup)
{
    struct kfc_records records = {0};
    read_kfc_tasks(store, setup, &records);
    read_turns(store, setup, &records, false);
    read_turns(store, setup, &records, true);
    const struct table *table = store_table(store, setup, "kfc_info.db", "DeviceHcclOpInfo",
                                            "timestamp, stream_id, relay, retry, group_name:text");
    struct {
        int64_t time_ns, stream, relay, retry;
        stored_text group;
    } op;
    FOR_EACH_STORED(op, table)
    {
        ARENA_PUSH(store->scratch, records.operators.items, records.operators.count,
                   (struct kfc_operator){store_time_ns(setup, op.time_ns), store_unsigned(op.group, 0),
                                         (uint16_t)op.stream, (uint8_t)((op.relay == 1) | (op.retry == 1) << 1)});
    }
    table = store_table(store, setup, "kfc_info.db", "AicpuMasterStreamHcclTask",
                        "timestamp, aicpu_stream_id, stream_id, task_id, type");
    struct {
        int64_t time_ns, kernel_stream, stream, task, which;
    } edge;
    FOR_EACH_STORED(edge, table)
    {
        if (edge.which == 0 || edge.which == 1)
            ARENA_PUSH(store->scratch, records.edges.items, records.edges.count,
                       (struct kfc_edge){store_time_ns(setup, edge.time_ns), store_key(edge.stream, edge.task, -1, 0),
                                         (uint16_t)edge.kernel_stream, edge.which == 1});
    }
    kfc_records_sort(store->scratch, &records);
    return records;
}
