#include "profile/raw/tables.h"

#include "profile/raw/metrics.h"
#include "profile/raw/samples.h"

#define ADD_ROW(...) rows->add(rows, (const union cell[]){__VA_ARGS__})
#define I(number)              \
    {                          \
        .i = (int64_t)(number) \
    }
#define R(number)     \
    {                 \
        .r = (number) \
    }
#define T(string)                         \
    {                                     \
        .t = text_of(rows->arena, string) \
    }
#define PRODUCER(name)                                                          \
    static void name(const struct raw_capture *capture __attribute__((unused)), \
                     const struct raw_table *table __attribute__((unused)), struct raw_rows *rows)

static int64_t global_thread(const struct raw_capture *capture, uint32_t thread)
{
    return capture->host.pid << 32 | thread;
}

static uint16_t device_id(const struct raw_capture *capture, size_t device)
{
    return capture->devices.items[device].id;
}

PRODUCER(api_rows)
{
    for (size_t i = 0; i < capture->shown_apis.count; i++) {
        uint32_t number = capture->shown_apis.items[i];
        const struct raw_api *api = &capture->apis.items[number];
        const struct api_label *label = &capture->labels.items[api->label];
        ADD_ROW(I(host_ns(capture, api->begin)), I(host_ns(capture, api->end)), I(label->level),
                I(global_thread(capture, api->thread)), I(number + 1), I(label->name));
    }
}

PRODUCER(task_rows)
{
    for (size_t i = 0; i < capture->tasks.count; i++) {
        const struct raw_task *task = &capture->tasks.items[i];
        const struct raw_launch *launch = launch_of(capture, task);
        ADD_ROW(I(task->start_ns), I(task->end_ns), I(device_id(capture, task->device)),
                I(launch ? (int64_t)launch->connection : -1), I(task->id), I(capture->host.pid), I(task->type),
                I(key_context(task->key)), I(key_stream(task->key)), I(key_task(task->key)),
                I(launch ? launch->model : UINT32_MAX));
    }
    for (size_t i = 0; i < capture->device_marks.count; i++) {
        const struct device_mark *mark = &capture->device_marks.items[i];
        ADD_ROW(I(mark->start_ns), I(mark->end_ns), I(device_id(capture, mark->device)), I(mark->connection),
                I(capture->task_id_count + i), I(capture->host.pid), I(capture->device_mark_type), I(UINT32_MAX),
                I(mark->stream), I(mark->task), I(mark->model));
    }
}

/* The kernels that only start communication on the AI CPU have a table of their own. */
PRODUCER(kernel_rows)
{
    bool wants_schedulers = !strcmp(table->name, "COMMUNICATION_SCHEDULE_TASK_INFO");
    for (size_t id = 0; id < capture->launches.count; id++) {
        uint32_t number = capture->launches.items[id].kernel;
        if (number == NO_ROW || capture->kernels.items[number].is_scheduler != wants_schedulers)
            continue;
        const struct raw_kernel *kernel = &capture->kernels.items[number];
        const name_id *tensors = kernel->tensors;
        if (wants_schedulers)
            ADD_ROW(I(kernel->name), I(id), I(kernel->core_type), I(kernel->op_type));
        else
            ADD_ROW(I(kernel->name), I(id), I(kernel->blocks), I(kernel->mix_blocks), I(kernel->core_type),
                    I(kernel->op_type), I(tensors[0]), I(tensors[1]), I(tensors[2]), I(tensors[3]), I(tensors[4]),
                    I(tensors[5]), I(kernel->attributes), I(kernel->state), I(kernel->hf32), I(NAME_NONE),
                    I(NAME_NONE));
    }
}

PRODUCER(counter_rows)
{
    double scales[MOST_METRICS], values[MOST_METRICS];
    for (size_t m = 0; m < capture->metrics.count; m++)
        scales[m] = metric_is_time(&capture->metrics.items[m]) ? 1000 : 1;
    for (size_t i = 0; i < capture->tasks.count; i++) {
        const struct raw_task *task = &capture->tasks.items[i];
        if (!task->has_counters)
            continue;
        metrics_of_task(capture, task, values);
        for (size_t m = 0; m < capture->metrics.count; m++)
            ADD_ROW(I(task->id), I(capture->metrics.items[m].name), R(values[m] * scales[m]));
    }
}

PRODUCER(operator_rows)
{
    for (size_t id = 0; id < capture->operators.count; id++) {
        const struct raw_operator *op = &capture->operators.items[id];
        const struct raw_call *call = &capture->calls.items[op->call];
        if (op->is_shown)
            ADD_ROW(I(op->name), I(op->start_ns), I(op->end_ns), I(call->connection), I(op->group), I(id),
                    I(call->relay), I(call->retry), I(call->data_type), I(call->algorithm), I(call->count),
                    I(call->type), I(call->device), I(call->rank_count));
    }
}

bool step_is_shown(const struct raw_capture *capture, const struct raw_step *step)
{
    const struct raw_task *task = &capture->tasks.items[step->task];
    return task->start_ns >= capture->devices.items[task->device].setup.start_ns;
}

PRODUCER(transfer_rows)
{
    for (size_t i = 0; i < capture->steps.count; i++) {
        const struct raw_step *step = &capture->steps.items[i];
        const struct raw_transfer *transfer = transfer_of(capture, step);
        const struct raw_operator *op = &capture->operators.items[step->operator];
        if (step_is_shown(capture, step))
            ADD_ROW(I(op->name), I(capture->tasks.items[step->task].id), I(transfer->name),
                    I((uint32_t)transfer->plane), I(op->group), I(transfer->notify_id), I(transfer->rdma_type),
                    I(transfer->source), I(transfer->target), I(transfer->transport), I(transfer->size_bytes),
                    I(transfer->data_type), I(transfer->link), I(step->operator), I(transfer->is_master),
                    R(step->bandwidth_gb_s * 1000 * 1000 * 1000));
    }
}

PRODUCER(copy_rows)
{
    for (size_t id = 0; capture->copies.count && id < capture->launches.count; id++) {
        uint32_t copy = capture->launches.items[id].copy;
        if (copy != NO_ROW)
            ADD_ROW(I(id), I(capture->copies.items[copy].size_bytes), I(capture->copies.items[copy].operation));
    }
}

PRODUCER(mark_rows)
{
    for (size_t i = 0; i < capture->marks.count; i++) {
        const struct raw_mark *mark = &capture->marks.items[i];
        int64_t thread = global_thread(capture, mark->thread);
        ADD_ROW(I(mark->start_ns), I(mark->end_ns), I(mark->type), I(UINT32_MAX), I(mark->category), I(mark->message),
                I(thread), I(thread), I(mark->domain), I(mark->connection));
    }
}

PRODUCER(frequency_rows)
{
    for (size_t i = 0; i < capture->frequencies.count; i++) {
        const struct raw_frequency *frequency = &capture->frequencies.items[i];
        ADD_ROW(I(device_id(capture, frequency->device)), I(frequency->time_ns), I(frequency->mhz), I(-1));
    }
}

PRODUCER(overlap_rows)
{
    for (size_t id = 0; id < capture->overlaps.count; id++) {
        const struct raw_overlap *overlap = &capture->overlaps.items[id];
        ADD_ROW(I(id), I(device_id(capture, overlap->device)), I(overlap->start_ns), I(overlap->end_ns),
                I(overlap->type));
    }
}

PRODUCER(sample_rows)
{
    for (size_t device = 0; device < capture->devices.count; device++)
        for (size_t row = 0; row < capture->devices.items[device].samples[table->samples].count; row++)
            rows->add(rows, sample_at(&capture->devices.items[device], table->samples, row));
}

PRODUCER(npu_rows)
{
    for (size_t i = 0; i < capture->devices.count; i++) {
        const char *name = platform_name(capture->devices.items[i].setup.platform);
        ADD_ROW(I(device_id(capture, i)), T(name ? name : "UNKNOWN"));
    }
    if (!capture->devices.count)
        ADD_ROW(I(-1), T("UNKNOWN"));
}

PRODUCER(rank_rows)
{
    for (size_t i = 0; i < MAX_OF(capture->devices.count, 1); i++)
        ADD_ROW(I(capture->rank), I(capture->devices.count ? device_id(capture, i) : -1));
}

PRODUCER(host_rows)
{
    ADD_ROW(T(capture->host.host_uid), T(capture->host.host_name));
}

PRODUCER(session_rows)
{
    ADD_ROW(I(capture->host.start_ns), I(capture->host.end_ns));
}

PRODUCER(version_rows)
{
    ADD_ROW(T("SCHEMA_VERSION"), T("1.2.0"));
    ADD_ROW(T("SCHEMA_VERSION_MAJOR"), T("1"));
    ADD_ROW(T("SCHEMA_VERSION_MINOR"), T("2"));
    ADD_ROW(T("SCHEMA_VERSION_MICRO"), T("0"));
}

PRODUCER(enum_rows)
{
    for (const struct enum_item *item = table->items; item->name; item++)
        ADD_ROW(I(item->value), T(item->name));
}

PRODUCER(string_rows)
{
    for (name_id id = 0; id < capture->names.strings.count; id++)
        ADD_ROW(I(id), {.t = raw_text(capture, id)});
}

#define ENUM_TABLE(list)                                                               \
    {                                                                                  \
#list, 0, enum_rows, {{"id", RAW_KEY }, {"name", RAW_TEXT } }, .items = (list) \
    }

// clang-format off
#define SPREAD(name) {name "Min", RAW_NUMBER}, {name "Max", RAW_NUMBER}, {name "Avg", RAW_NUMBER}
#define PORT_SIDE(side) \
    {side "PacketRate", RAW_REAL}, {side "ByteRate", RAW_REAL}, {side "Packets"}, {side "Bytes"}, {side "Errors"}, \
    {side "Dropped"}
#define PORT_COLUMNS {{"deviceId"}, {"timestampNs"}, {"bandwidth"}, PORT_SIDE("rx"), PORT_SIDE("tx"), {"funcId"}}

const struct raw_table RAW_TABLES[] = {
    {"CANN_API", RAW_APIS, api_rows, {
        {"startNs"}, {"endNs"}, {"type", RAW_INT, ENUM_API_TYPE}, {"globalTid"}, {"connectionId", RAW_KEY},
        {"name", RAW_NAME}}},
    {"TASK", RAW_RUNS, task_rows, {
        {"startNs"}, {"endNs"}, {"deviceId"}, {"connectionId"}, {"globalTaskId"}, {"globalPid"}, {"taskType", RAW_NAME},
        {"contextId"}, {"streamId"}, {"taskId"}, {"modelId"}}, "TaskIndex", "startNs,globalTaskId"},
    {"COMPUTE_TASK_INFO", RAW_RUNS | RAW_SHAPES, kernel_rows, {
        {"name", RAW_NAME}, {"globalTaskId", RAW_KEY}, {"blockNum"}, {"mixBlockNum"}, {"taskType", RAW_NAME},
        {"opType", RAW_NAME}, {"inputFormats", RAW_NAME}, {"inputDataTypes", RAW_NAME}, {"inputShapes", RAW_NAME},
        {"outputFormats", RAW_NAME}, {"outputDataTypes", RAW_NAME}, {"outputShapes", RAW_NAME}, {"attrInfo", RAW_NAME},
        {"opState", RAW_NAME}, {"hf32Eligible", RAW_NAME}, {"gridDim", RAW_NAME}, {"blockDim", RAW_NAME}}},
    {"COMMUNICATION_SCHEDULE_TASK_INFO", RAW_RUNS, kernel_rows, {
        {"name", RAW_NAME}, {"globalTaskId", RAW_KEY}, {"taskType", RAW_NAME}, {"opType", RAW_NAME}}},
    {"COMMUNICATION_OP", RAW_OPERATORS, operator_rows, {
        {"opName", RAW_NAME}, {"startNs"}, {"endNs"}, {"connectionId"}, {"groupName", RAW_NAME}, {"opId", RAW_KEY},
        {"relay"}, {"retry"}, {"dataType", RAW_INT, ENUM_HCCL_DATA_TYPE}, {"algType", RAW_NAME}, {"count", RAW_NUMBER},
        {"opType", RAW_NAME}, {"deviceId"}, {"rankSize"}}},
    {"COMMUNICATION_TASK_INFO", RAW_OPERATORS, transfer_rows, {
        {"name", RAW_NAME}, {"globalTaskId"}, {"taskType", RAW_NAME}, {"planeId"}, {"groupName", RAW_NAME},
        {"notifyId"}, {"rdmaType", RAW_INT, ENUM_HCCL_RDMA_TYPE}, {"srcRank"}, {"dstRank"},
        {"transportType", RAW_INT, ENUM_HCCL_TRANSPORT_TYPE}, {"size"}, {"dataType", RAW_INT, ENUM_HCCL_DATA_TYPE},
        {"linkType", RAW_INT, ENUM_HCCL_LINK_TYPE}, {"opId"}, {"isMaster"}, {"bandwidth", RAW_REAL}},
        "CommunicationTaskIndex", "globalTaskId"},
    {"MEMCPY_INFO", RAW_RUNS, copy_rows, {
        {"globalTaskId", RAW_NUMBER}, {"size", RAW_NUMBER}, {"memcpyOperation", RAW_NUMBER, ENUM_MEMCPY_OPERATION}}},
    {"TASK_PMU_INFO", RAW_COUNTERS, counter_rows, {{"globalTaskId"}, {"name", RAW_NAME}, {"value", RAW_REAL}}},
    {"MSTX_EVENTS", RAW_MARKS, mark_rows, {
        {"startNs"}, {"endNs"}, {"eventType", RAW_INT, ENUM_MSTX_EVENT_TYPE}, {"rangeId"}, {"category"},
        {"message", RAW_NAME}, {"globalTid"}, {"endGlobalTid"}, {"domainId", RAW_NAME}, {"connectionId"}}},
    {"AICORE_FREQ", RAW_FREQUENCIES, frequency_rows, {
        {"deviceId"}, {"timestampNs", RAW_NUMBER}, {"freq"}, {"dieId", RAW_NUMBER}}},
    {"OVERLAP_ANALYSIS", RAW_OVERLAPS, overlap_rows, {
        {"id", RAW_KEY}, {"deviceId"}, {"startNs", RAW_NUMBER}, {"endNs", RAW_NUMBER},
        {"type", RAW_INT, ENUM_OVERLAP_ANALYSIS_TYPE}}},
    {"NPU_MEM", RAW_SAMPLES, sample_rows, {
        {"type", RAW_NAME}, {"ddr", RAW_NUMBER}, {"hbm", RAW_NUMBER}, {"timestampNs"}, {"deviceId"}},
        .samples = SAMPLE_MEMORY},
    {"NPU_MODULE_MEM", RAW_SAMPLES, sample_rows, {
        {"moduleId", RAW_INT, ENUM_MODULE}, {"timestampNs"}, {"totalReserved", RAW_NUMBER}, {"deviceId"}},
        .samples = SAMPLE_MODULE_MEMORY},
    {"HBM", RAW_SAMPLES, sample_rows, {
        {"deviceId"}, {"timestampNs"}, {"bandwidth", RAW_NUMBER}, {"hbmId"}, {"type", RAW_NAME}}, .samples = SAMPLE_HBM},
    {"LLC", RAW_SAMPLES, sample_rows, {
        {"deviceId"}, {"llcId"}, {"timestampNs"}, {"hitRate", RAW_DOUBLE}, {"throughput"}, {"mode", RAW_NAME}},
        .samples = SAMPLE_LLC},
    {"HCCS", RAW_SAMPLES, sample_rows, {
        {"deviceId"}, {"timestampNs"}, {"txThroughput", RAW_NUMBER}, {"rxThroughput", RAW_NUMBER}},
        .samples = SAMPLE_HCCS},
    {"PCIE", RAW_SAMPLES, sample_rows, {
        {"deviceId"}, {"timestampNs"}, SPREAD("txPost"), SPREAD("txNonpost"), SPREAD("txCpl"),
        SPREAD("txNonpostLatency"), SPREAD("rxPost"), SPREAD("rxNonpost"), SPREAD("rxCpl")}, .samples = SAMPLE_PCIE},
    {"NIC", RAW_SAMPLES, sample_rows, PORT_COLUMNS, .samples = SAMPLE_NIC},
    {"ROCE", RAW_SAMPLES, sample_rows, PORT_COLUMNS, .samples = SAMPLE_ROCE},
    {"NPU_INFO", 0, npu_rows, {{"id"}, {"name", RAW_TEXT}}},
    {"RANK_DEVICE_MAP", 0, rank_rows, {{"rankId"}, {"deviceId"}}},
    {"HOST_INFO", 0, host_rows, {{"hostUid", RAW_TEXT}, {"hostName", RAW_TEXT}}},
    {"SESSION_TIME_INFO", 0, session_rows, {{"startTimeNs"}, {"endTimeNs"}}},
    {"META_DATA", 0, version_rows, {{"name", RAW_TEXT}, {"value", RAW_TEXT}}},
    ENUM_TABLE(ENUM_API_TYPE), ENUM_TABLE(ENUM_HCCL_DATA_TYPE), ENUM_TABLE(ENUM_HCCL_LINK_TYPE),
    ENUM_TABLE(ENUM_HCCL_RDMA_TYPE), ENUM_TABLE(ENUM_HCCL_TRANSPORT_TYPE), ENUM_TABLE(ENUM_MEMCPY_OPERATION),
    ENUM_TABLE(ENUM_MODULE), ENUM_TABLE(ENUM_MSTX_EVENT_TYPE), ENUM_TABLE(ENUM_OVERLAP_ANALYSIS_TYPE),
    {"STRING_IDS", RAW_EVERYTHING, string_rows, {{"id", RAW_KEY}, {"value", RAW_TEXT}}},
    {0},
};
// clang-format on

size_t raw_column_count(const struct raw_table *table)
{
    size_t count = 0;
    while (table->columns[count].name)
        count++;
    return count;
}

size_t raw_column_named(const struct raw_table *table, const char *name)
{
    for (size_t i = 0; name && table->columns[i].name; i++)
        if (!strcmp(table->columns[i].name, name))
            return i;
    return SIZE_MAX;
}

const struct raw_table *raw_table_named(const char *name)
{
    for (const struct raw_table *table = RAW_TABLES; table->name; table++)
        if (!strcmp(table->name, name))
            return table;
    return NULL;
}

const char *raw_declared_type(enum raw_type type)
{
    static const char *const DECLARED[] = {
        [RAW_INT] = "INTEGER", [RAW_NUMBER] = "NUMERIC", [RAW_REAL] = "NUMERIC",           [RAW_DOUBLE] = "REAL",
        [RAW_TEXT] = "TEXT",   [RAW_NAME] = "INTEGER",   [RAW_KEY] = "INTEGER PRIMARY KEY"};
    return DECLARED[type];
}
