/* The host's stored calls, marks and launches. */
#include <stdlib.h>

#include "base/sort.h"
#include "profile/raw/apis.h"
#include "profile/raw/kernels.h"
#include "profile/raw/stored/store.h"

struct stored_api {
    stored_text family, function, item, level;
    int64_t thread, begin, end, connection;
};

/* Older versions call the level of communication "hccl". */
static uint16_t level_of(stored_text name)
{
    return text_is(name, "hccl") ? LEVEL_HCCL : (uint16_t)store_enum(ENUM_API_TYPE, name, 0);
}

static uint32_t label_of(struct store *store, struct memo *labels, const struct stored_api *row)
{
    struct raw_capture *capture = store->capture;
    const stored_text key[] = {row->family, row->function, row->item, row->level}; /* the scanner interns most */
    uint32_t number = memo_add(labels, key, sizeof key);
    if (number == capture->labels.count)
        ARENA_PUSH(capture->arena, capture->labels.items, capture->labels.count,
                   api_label_of(&capture->names, level_of(row->level), store_name(store, row->family),
                                store_name(store, row->function), store_name(store, row->item)));
    return number;
}

void stored_read_apis(struct store *store)
{
    struct raw_capture *capture = store->capture;
    const struct table *table =
        store_table(store, &capture->host, "api_event.db", "ApiData",
                    "struct_type:text, id:text, item_id:text, level:text, thread_id, start, end, connection_id");
    table = table->row_count ? table_sort(store->scratch, table, "start, -end") : table;
    capture->apis.items = ARENA_ARRAY(capture->arena, struct raw_api, table->row_count);
    struct memo labels = {.index.arena = store->scratch};
    struct stored_api row;
    FOR_EACH_STORED(row, table)
    {
        if (row.begin <= 0 || row.end < 0)
            continue;
        *keymap_at(&store->connections, (uint64_t)row.connection) = (uint32_t)capture->apis.count;
        capture->apis.items[capture->apis.count++] = (struct raw_api){
            (uint64_t)row.begin, (uint64_t)row.end, (uint32_t)row.thread, label_of(store, &labels, &row)};
    }
    apis_choose_shown(capture, store->scratch);
}

static void add_marks(struct store *store, const char *name)
{
    struct raw_capture *capture = store->capture;
    const struct table *table = store_table(store, &capture->host, "msproftx.db", name,
                                            "tid, start_time, end_time, event_type:text, message:text, domain:text?, "
                                            "mark_id?, category?, payload_type?, payload_value?, message_type?");
    struct {
        int64_t thread, begin, end;
        stored_text type, message, domain;
        int64_t id, category, payload_type, payload, message_type;
    } row;
    FOR_EACH_STORED(row, table)
    {
        bool has_id = row.id != NULL_INT;
        struct raw_mark mark = {host_ns(capture, (uint64_t)row.begin),
                                host_ns(capture, (uint64_t)row.end),
                                FIRST_MARK_CONNECTION + (has_id ? row.id & LATEST_NS : -1),
                                has_id ? 0 : row.payload,
                                (uint32_t)row.thread,
                                has_id ? UINT32_MAX : (uint32_t)row.category,
                                (uint32_t)row.payload_type,
                                (uint32_t)row.message_type,
                                store_name(store, row.message),
                                row.domain ? store_name(store, row.domain) : NAME_EMPTY,
                                (uint16_t)store_enum(ENUM_MSTX_EVENT_TYPE, row.type, UINT16_MAX)};
        if (mark.start_ns >= capture->host.start_ns)
            ARENA_PUSH(capture->arena, capture->marks.items, capture->marks.count, mark);
    }
}

void stored_read_marks(struct store *store)
{
    add_marks(store, "MsprofTx");
    add_marks(store, "MsprofTxEx");
}

static void add_launch(struct store *store, struct raw_launch launch)
{
    struct raw_capture *capture = store->capture;
    store_launch(store, launch.device, launch.key);
    uint32_t key = memo_add(&store->launch_keys, (uint64_t[]){launch.device, launch.key}, 2 * sizeof launch.key);
    store->launch_of_key[key] =
        (uint32_t)ARENA_PUSH(capture->arena, capture->launches.items, capture->launches.count, launch);
}

/* A row may stand for several contexts, with commas between them. */
static void read_tasks(struct store *store)
{
    const struct table *table = store_table(store, &store->capture->host, "runtime.db", "HostTask",
                                            "timestamp, device_id, stream_id, task_id, batch_id, model_id, "
                                            "connection_id, context_ids:text, task_type:text, kernel_name:text?");
    table = table->row_count ? table_sort(store->scratch, table, "timestamp") : table;
    struct {
        int64_t time, device, stream, task, batch, model, connection;
        stored_text contexts, type, binary;
    } row;
    FOR_EACH_STORED(row, table)
    {
        for (const char *at = text_chars(row.contexts); at; at = strchr(at, ','), at = at ? at + 1 : NULL)
            add_launch(store, (struct raw_launch){(uint64_t)row.time,
                                                  store_key(row.stream, row.task, strtoll(at, NULL, 10), row.batch),
                                                  store_connection(store, row.connection), (uint32_t)row.model,
                                                  store_name(store, row.type), store_name(store, row.binary), NO_ROW,
                                                  NO_ROW, NO_ROW, (uint16_t)row.device});
    }
}

static void read_kernels(struct store *store)
{
    struct raw_capture *capture = store->capture;
    const struct table *table = store_table(
        store, &capture->host, "ge_info.db", "TaskInfo",
        "device_id, stream_id, task_id, context_id, batch_id, block_num?, mix_block_num?, block_dim?, mix_block_dim?, "
        "op_name:text, op_type:text, task_type:text, op_state:text, op_flag:text?, hashid:text?, input_formats:text, "
        "input_data_types:text, input_shapes:text, output_formats:text, output_data_types:text, output_shapes:text");
    struct {
        int64_t device, stream, task, context, batch, blocks, mix_blocks, old_blocks, old_mix_blocks;
        stored_text name, op_type, core_type, state, hf32, attributes, tensors[TENSOR_FIELDS];
    } row;
    struct memo kernels = {.index.arena = store->scratch};
    FOR_EACH_STORED(row, table)
    {
        struct raw_launch *launch =
            store_launch(store, row.device, store_key(row.stream, row.task, row.context, row.batch));
        uint64_t attributes = store_unsigned(row.attributes, 0);
        struct raw_kernel kernel = {store_name(store, row.name),
                                    store_name(store, row.op_type),
                                    store_name(store, row.core_type),
                                    name_of(&capture->names, text_is(row.state, "1")   ? "dynamic"
                                                             : text_is(row.state, "0") ? "static"
                                                                                       : "N/A"),
                                    store_name(store, row.hf32),
                                    attributes ? name_of_hash(&capture->names, attributes) : NAME_EMPTY,
                                    .blocks = (uint32_t)(row.blocks == NULL_INT ? row.old_blocks : row.blocks),
                                    .mix_blocks =
                                        (uint32_t)(row.blocks == NULL_INT ? row.old_mix_blocks : row.mix_blocks)};
        for (size_t i = 0; i < TENSOR_FIELDS; i++)
            kernel.tensors[i] = store_name(store, row.tensors[i]);
        if (launch)
            launch->kernel = kernel_add(capture, &kernels, kernel, key_stream(launch->key));
    }
}

static void read_copies(struct store *store)
{
    struct raw_capture *capture = store->capture;
    const struct table *table =
        store_table(store, &capture->host, "runtime.db", "MemcpyInfo",
                    "device_id, stream_id, task_id, context_id, batch_id, data_size, memcpy_direction");
    struct {
        int64_t device, stream, task, context, batch, size_bytes, operation;
    } row;
    FOR_EACH_STORED(row, table)
    {
        struct raw_launch *launch =
            store_launch(store, row.device, store_key(row.stream, row.task, row.context, row.batch));
        uint16_t operation =
            enum_name(ENUM_MEMCPY_OPERATION, (uint64_t)row.operation) ? (uint16_t)row.operation : MEMCPY_OTHER;
        if (launch)
            launch->copy = (uint32_t)ARENA_PUSH(capture->arena, capture->copies.items, capture->copies.count,
                                                (struct raw_copy){(uint64_t)row.size_bytes, operation});
    }
}

void stored_read_launches(struct store *store)
{
    read_tasks(store);
    read_kernels(store);
    read_copies(store);
}
