#include "profile/text/timeline.h"

#include "base/cpu.h"
#include "base/select.h"
#include "profile/text/growing.h"
#include "profile/text/trace.h"

/* clang-format off */
#define ARGS(X)                                                                                                       \
    X(NAME, "name") X(CONNECTION, "connection_id") X(CORRELATION, "correlation_id") X(LEVEL, "level") X(MHZ, "MHz")   \
    X(TASK_TYPE, "Task Type") X(STREAM, "Physic Stream Id") X(OLD_STREAM, "Stream Id") X(TASK, "Task Id")             \
    X(SUBTASK, "Subtask Id") X(MODEL, "Model Id") X(DATA_TYPE, "data_type") X(ALGORITHM, "alg_type")                  \
    X(COUNT, "count") X(TRANSFER_TYPE, "task type") X(TRANSFER_STREAM, "stream id") X(TRANSFER_TASK, "task id")       \
    X(SOURCE, "src rank") X(TARGET, "dst rank") X(TRANSPORT, "transport type") X(SIZE, "size(Byte)")                  \
    X(TRANSFER_DATA, "data type") X(LINK, "link type") X(EVENT_TYPE, "event_type") X(DOMAIN, "domain")   \
    X(COPY_SIZE, "size(B)") X(COPY_OPERATION, "operation")
/* clang-format on */
#define AS_ENUM(symbol, name) ARG_##symbol,
#define AS_NAME(symbol, name) name,
enum { ARGS(AS_ENUM) };
static const char *const ARG_NAMES[] = {ARGS(AS_NAME) NULL};

enum role { ROLE_UNNAMED, ROLE_OTHER, ROLE_CANN, ROLE_HARDWARE, ROLE_COMMUNICATION };
enum { MOST_PROCESSES = 1024 };

struct process {
    int64_t pid;
    enum role role;
    unsigned guesses; /* a bit for each role that its events were given before its name came */
};

struct collector {
    struct timeline tables;
    struct text_pool *pool;
    struct process processes[MOST_PROCESSES + 1]; /* the last stands for all that did not fit */
    size_t process_count, last;
    const struct text *op, *queue, *trace, *mstx;
};

static struct process *process_of(struct collector *collector, int64_t pid)
{
    if (collector->last >= collector->process_count || collector->processes[collector->last].pid != pid) {
        size_t i = 0;
        while (i < collector->process_count && collector->processes[i].pid != pid)
            i++;
        if (i == collector->process_count) {
            collector->processes[i] = (struct process){pid};
            collector->process_count += i < MOST_PROCESSES;
        }
        collector->last = i;
    }
    return &collector->processes[collector->last];
}

static bool starts_with(struct scalar scalar, const char *prefix)
{
    return scalar.size >= strlen(prefix) && !memcmp(scalar.chars, prefix, strlen(prefix));
}

static enum role role_named(struct scalar name)
{
    if (scalar_is(name, "HCCL") || scalar_is(name, "Communication"))
        return ROLE_COMMUNICATION;
    return scalar_is(name, "CANN") ? ROLE_CANN : scalar_is(name, "Ascend Hardware") ? ROLE_HARDWARE : ROLE_OTHER;
}

static enum role role_guessed(const struct trace_event *event)
{
    const struct scalar *args = event->args;
    if (args[ARG_LEVEL].kind)
        return ROLE_CANN;
    if (args[ARG_TASK].kind)
        return ROLE_HARDWARE;
    return args[ARG_TRANSFER_TYPE].kind || args[ARG_ALGORITHM].kind ? ROLE_COMMUNICATION : ROLE_OTHER;
}

static int64_t global_tid(int64_t pid, int64_t tid)
{
    return (int64_t)((uint64_t)pid << 32 | (uint32_t)tid);
}

#define TRACK      \
    {event->pid},  \
    {              \
        event->tid \
    }
#define TIMES          \
    {event->start_ns}, \
    {                  \
        event->end_ns  \
    }
#define INT_ARG(symbol)                                                                   \
    {                                                                                     \
        event->args[ARG_##symbol].kind ? scalar_int(event->args[ARG_##symbol]) : NULL_INT \
    }
#define TEXT_OF(scalar)                           \
    {                                             \
        .t = scalar_text(collector->pool, scalar) \
    }
#define TEXT_ARG(symbol) TEXT_OF(event->args[ARG_##symbol])

/* NULL unless the event is the framework's. */
static const struct text *framework_type(const struct collector *collector, const struct trace_event *event)
{
    if (scalar_is(event->category, "cpu_op"))
        return starts_with(event->name, "mstx_") ? collector->mstx : collector->op;
    if (scalar_is(event->category, "enqueue") || scalar_is(event->category, "dequeue"))
        return collector->queue;
    return scalar_is(event->category, "python_function") ? collector->trace : NULL;
}

/* "AscendCL@aclrtMemcpy" is aclrtMemcpy. */
static struct scalar without_layer(struct scalar name)
{
    const char *at = memchr(name.chars, '@', name.size);
    return at ? (struct scalar){at + 1, (uint32_t)(name.chars + name.size - at - 1), name.kind} : name;
}

static void add_span(struct collector *collector, const struct trace_event *event)
{
    struct timeline *tables = &collector->tables;
    const struct text *type = framework_type(collector, event);
    if (type) {
        GROWING_ADD(tables->framework, TRACK, {global_tid(event->pid, event->tid)}, TIMES, TEXT_OF(event->name),
                    {.t = type}, INT_ARG(CORRELATION));
        return;
    }
    struct process *process = process_of(collector, event->pid);
    enum role role = process->role;
    if (role == ROLE_UNNAMED)
        process->guesses |= 1U << (role = role_guessed(event));
    const struct scalar *args = event->args;
    if (role == ROLE_CANN) {
        GROWING_ADD(tables->calls, TIMES, TEXT_ARG(LEVEL), {global_tid(event->pid >> 10, event->tid)},
                    INT_ARG(CONNECTION), TEXT_OF(without_layer(event->name)));
    } else if (role == ROLE_HARDWARE) {
        struct scalar stream = args[args[ARG_STREAM].kind ? ARG_STREAM : ARG_OLD_STREAM];
        if (scalar_is(event->name, "MEMCPY_ASYNC"))
            GROWING_ADD(tables->copies, {(int64_t)tables->tasks->row_count}, INT_ARG(COPY_SIZE),
                        TEXT_ARG(COPY_OPERATION));
        GROWING_ADD(tables->tasks, TRACK, TIMES, TEXT_OF(event->name), TEXT_ARG(TASK_TYPE), INT_ARG(CONNECTION),
                    {stream.kind ? scalar_int(stream) : event->tid}, INT_ARG(TASK), INT_ARG(SUBTASK), INT_ARG(MODEL));
    } else if (role == ROLE_COMMUNICATION && args[ARG_TRANSFER_TYPE].kind) {
        GROWING_ADD(tables->transfers, TRACK, TIMES, INT_ARG(TRANSFER_STREAM), INT_ARG(TRANSFER_TASK),
                    TEXT_ARG(TRANSFER_TYPE), INT_ARG(SOURCE), INT_ARG(TARGET), TEXT_ARG(TRANSPORT), INT_ARG(SIZE),
                    TEXT_ARG(TRANSFER_DATA), TEXT_ARG(LINK));
    } else if (role == ROLE_COMMUNICATION) {
        GROWING_ADD(tables->operators, TRACK, TIMES, TEXT_OF(event->name), INT_ARG(CONNECTION), TEXT_ARG(DATA_TYPE),
                    TEXT_ARG(ALGORITHM), INT_ARG(COUNT));
    } else if (args[ARG_EVENT_TYPE].kind) {
        GROWING_ADD(tables->marks, TRACK, {global_tid(event->pid >> 10, event->tid)}, TIMES, TEXT_OF(event->name),
                    TEXT_ARG(EVENT_TYPE), TEXT_ARG(DOMAIN));
    }
}

static void add_flow(struct collector *collector, const struct trace_event *event)
{
    int64_t kind = scalar_is(event->category, "async_npu") ? FLOW_LAUNCH
                   : scalar_is(event->category, "fwdbwd")  ? FLOW_BACKWARD
                   : scalar_is(event->category, "MsTx")    ? FLOW_MSTX
                                                           : -1;
    if (kind >= 0)
        GROWING_ADD(collector->tables.flows, TRACK, {event->start_ns}, {kind}, {scalar_int(event->id)},
                    {event->phase == 's'});
}

static void collect(void *context, const struct trace_event *event)
{
    struct collector *collector = context;
    if (event->phase == 'X')
        add_span(collector, event);
    else if (event->phase == 's' || event->phase == 'f')
        add_flow(collector, event);
    else if (event->phase == 'C' && event->args[ARG_MHZ].kind && scalar_is(event->name, "AI Core Freq"))
        GROWING_ADD(collector->tables.frequencies, {timeline_device_of(event->pid)}, {event->start_ns}, INT_ARG(MHZ));
    else if (event->phase == 'M' && scalar_is(event->name, "process_name"))
        process_of(collector, event->pid)->role = role_named(event->args[ARG_NAME]);
    else if (event->phase == 'M' && scalar_is(event->name, "thread_name"))
        GROWING_ADD(collector->tables.threads, TRACK, TEXT_ARG(NAME));
}

static bool guessed_wrongly(const struct collector *collector)
{
    for (size_t i = 0; i < collector->process_count; i++)
        if (collector->processes[i].role && collector->processes[i].guesses & ~(1U << collector->processes[i].role))
            return true;
    return false;
}

bool timeline_read(struct reading *reading, const char *const *paths, size_t count, struct timeline *timeline,
                   struct error *error)
{
    struct arena *arena = reading->arena;
    struct collector *collector = ARENA_NEW(arena, struct collector);
    struct timeline *own = &collector->tables;
    const struct {
        struct table **table;
        const char *columns;
    } tables[] = {
        {&own->framework, "pid, tid, globalTid, startNs, endNs, name:text, type:text, queueId"},
        {&own->calls, "startNs, endNs, type:text, globalTid, connectionId, name:text"},
        {&own->marks, "pid, tid, globalTid, startNs, endNs, message:text, eventType:text, domainId:text"},
        {&own->tasks,
         "pid, tid, startNs, endNs, name:text, taskType:text, connectionId, streamId, taskId, contextId, modelId"},
        {&own->copies, "globalTaskId, size, memcpyOperation:text"},
        {&own->operators, "pid, tid, startNs, endNs, opName:text, connectionId, dataType:text, algType:text, count"},
        {&own->transfers, "pid, tid, startNs, endNs, streamId, taskId, taskType:text, srcRank, dstRank, "
                          "transportType:text, size, dataType:text, linkType:text"},
        {&own->flows, "pid, tid, startNs, kind, id, isStart"},
        {&own->frequencies, "deviceId, timestampNs, freq"},
        {&own->threads, "pid, tid, name:text"},
    };
    collector->pool = text_pool_create(arena);
    collector->op = text_of(arena, "op");
    collector->queue = text_of(arena, "queue");
    collector->trace = text_of(arena, "trace");
    collector->mstx = text_of(arena, "mstx");
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        *tables[i].table = growing_start(table_new(arena, "events", tables[i].columns));
    for (int pass = 0; pass == 0 || (pass == 1 && guessed_wrongly(collector)); pass++) {
        for (size_t i = 0; i < COUNT_OF(tables); i++)
            (*tables[i].table)->row_count = 0;
        for (size_t i = 0; i < count; i++)
            if (!trace_read(reading, paths[i], ARG_NAMES, collect, collector, error) && error->kind != ERROR_LACKING)
                return false;
    }
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        *tables[i].table = table_select(arena, *tables[i].table, NULL);
    *timeline = *own;
    return true;
}
