#include "profile/raw/torch_api.h"

#include "base/buffer.h"
#include "base/sort.h"

/* torch_npu keeps the queue's ids apart from CANN's by this. */
#define FIRST_QUEUE_CONNECTION ((int64_t)5 << 28)

enum { TYPE_OPERATOR = 50001, TYPE_QUEUE = 50002 };

/* Finds the innermost range of a thread around a time. */
struct range_index {
    const struct torch_ranges *ranges;
    uint32_t *order; /* by thread and start */
    uint32_t *parents;
};

static struct range_index index_ranges(struct arena *arena, const struct torch_ranges *ranges)
{
    struct table *keys = table_with_rows(arena, "ranges", ranges->count);
    int64_t *threads = table_add_ints(keys, "thread");
    for (size_t i = 0; i < ranges->count; i++)
        threads[i] = ranges->items[i].thread;
    struct range_index index = {ranges, table_order(arena, keys, "thread"),
                                ARENA_ARRAY(arena, uint32_t, ranges->count)};
    for (size_t i = 0; i < ranges->count; i++) {
        const struct torch_range *range = &ranges->items[index.order[i]];
        uint32_t parent = i && threads[index.order[i - 1]] == range->thread ? index.order[i - 1] : NO_ROW;
        while (parent != NO_ROW && ranges->items[parent].end_ns < range->end_ns)
            parent = index.parents[parent];
        index.parents[index.order[i]] = parent;
    }
    return index;
}

static uint32_t range_around(const struct range_index *index, const struct torch_range *inner)
{
    const struct torch_range *items = index->ranges->items;
    size_t low = 0, high = index->ranges->count;
    while (low < high) {
        const struct torch_range *middle = &items[index->order[(low + high) / 2]];
        if (middle->thread < inner->thread || (middle->thread == inner->thread && middle->start_ns < inner->start_ns))
            low = (low + high) / 2 + 1;
        else
            high = (low + high) / 2;
    }
    uint32_t range = low && items[index->order[low - 1]].thread == inner->thread ? index->order[low - 1] : NO_ROW;
    while (range != NO_ROW && items[range].end_ns <= inner->end_ns)
        range = index->parents[range];
    return range;
}

struct linker {
    const struct framework *framework;
    struct range_index operators, dequeues;
    struct keymap enqueue_of_correlation;
    bool *is_linked; /* for each operator */
    struct table *connections;
};

static bool is_mstx(const struct torch_range *range)
{
    return text_starts_with(range->name, "mstx_");
}

static void add_link(struct linker *linker, uint32_t op, int64_t connection)
{
    linker->is_linked[op] = true;
    TABLE_APPEND(linker->connections, INT(op), INT(connection));
}

/* With the task queue, a launch happens on another thread, inside the dequeue of what the operator enqueued. As in
 * torch_npu, a launch that bypassed the queue then has no operator, and without the queue no mark has. */
static void link_call(struct linker *linker, struct torch_range call, int64_t connection, bool is_mark)
{
    const struct framework *framework = linker->framework;
    const struct torch_range *inner = &call;
    if (is_mark || (framework->enqueues.count && framework->dequeues.count)) {
        uint32_t dequeue = range_around(&linker->dequeues, &call);
        uint32_t enqueue = dequeue == NO_ROW ? NO_ROW
                                             : keymap_get(&linker->enqueue_of_correlation,
                                                          (uint64_t)framework->dequeues.items[dequeue].correlation);
        if (enqueue == NO_ROW)
            return;
        inner = &framework->enqueues.items[enqueue];
    }
    uint32_t op = range_around(&linker->operators, inner);
    if (op != NO_ROW && is_mstx(&framework->operators.items[op]) == is_mark)
        add_link(linker, op, connection);
}

/* A backward operator has the sequence number of its forward one, and a forward thread. Where several have one number,
 * the last of each side counts. The pairs' ids follow those of the queue. */
static void link_passes(struct linker *linker, struct arena *scratch)
{
    const struct framework *framework = linker->framework;
    const struct torch_range *ops = framework->operators.items;
    struct keymap last[2] = {{scratch}, {scratch}};
    int64_t connection = FIRST_QUEUE_CONNECTION;
    for (size_t i = 0; i < framework->enqueues.count; i++)
        connection = MAX_OF(connection, FIRST_QUEUE_CONNECTION + framework->enqueues.items[i].correlation + 1);
    for (uint32_t i = 0; i < framework->operators.count; i++) {
        if (ops[i].sequence < 0 || is_mstx(&ops[i]))
            continue;
        /* The file has them as they ended, so the last is the outermost. */
        uint32_t *known = keymap_at(&last[ops[i].forward_thread != 0], (uint64_t)ops[i].sequence);
        *known = *known != NO_ROW && ops[*known].end_ns >= ops[i].end_ns ? *known : i;
    }
    for (uint32_t i = 0; i < framework->operators.count; i++) {
        uint32_t backward = keymap_get(&last[true], (uint64_t)ops[i].sequence);
        if (backward == NO_ROW || keymap_get(&last[false], (uint64_t)ops[i].sequence) != i)
            continue;
        add_link(linker, i, connection);
        add_link(linker, backward, connection++);
    }
}

static void link_calls(struct linker *linker, const struct raw_capture *capture)
{
    for (size_t i = 0; i < capture->shown_apis.count; i++) {
        uint32_t number = capture->shown_apis.items[i];
        const struct raw_api *api = &capture->apis.items[number];
        const struct api_label *label = &capture->labels.items[api->label];
        if (label->level == LEVEL_NODE && text_is(raw_text(capture, label->name), "launch"))
            link_call(linker,
                      (struct torch_range){host_ns(capture, api->begin), host_ns(capture, api->end), api->thread},
                      number + 1, false);
    }
    for (size_t i = 0; i < capture->marks.count; i++) {
        const struct raw_mark *mark = &capture->marks.items[i];
        link_call(linker, (struct torch_range){mark->start_ns, mark->end_ns, mark->thread}, mark->connection, true);
    }
}

struct row_writer {
    struct raw_capture *capture;
    const struct framework *framework;
    struct torch_tables tables;
    struct keymap ids; /* by the address of a text, which the reader has interned, and the use that it is put to */
    int64_t stack_count;
};

enum use { AS_IT_IS, AS_LIST, AS_ENQUEUE, AS_DEQUEUE, AS_STACK };

static uint32_t *known_id(struct row_writer *writer, const struct text *text, enum use use)
{
    return keymap_at(&writer->ids, (uint64_t)(uintptr_t)text << 3 | use);
}

/* torch_npu puts each item of a list on a line of its own. */
static int64_t id_of(struct row_writer *writer, const struct text *text, enum use use)
{
    if (!text && use <= AS_LIST)
        return NULL_INT;
    uint32_t *id = known_id(writer, text, use);
    if (*id != NO_ROW)
        return *id;
    struct buffer name = {.arena = writer->ids.arena};
    buffer_puts(&name, use == AS_DEQUEUE ? "Dequeue@" : use != AS_ENQUEUE ? "" : text ? "Enqueue@" : "Enqueue");
    for (const char *at = text_chars(text); *at; at++)
        buffer_append(&name, use == AS_LIST && *at == ';' ? ";\r\n" : at, use == AS_LIST && *at == ';' ? 3 : 1);
    return *id = name_of(&writer->capture->names, buffer_string(&name));
}

/* Operators with the same stack share its rows. */
static int64_t stack_of(struct row_writer *writer, const struct text *stack)
{
    if (!stack)
        return NULL_INT;
    uint32_t *id = known_id(writer, stack, AS_STACK);
    if (*id != NO_ROW)
        return *id;
    *id = (uint32_t)writer->stack_count++;
    const char *frame = stack->chars;
    for (int64_t depth = 0; frame; depth++) {
        size_t size = strcspn(frame, ";");
        TABLE_APPEND(writer->tables.stacks, INT(*id), INT(name_of_bytes(&writer->capture->names, frame, size)),
                     INT(depth));
        frame = frame[size] ? frame + size + 1 : NULL;
    }
    return *id;
}

static void add_row(struct row_writer *writer, const struct torch_range *range, int64_t name, bool is_linked, int type)
{
    struct table *apis = writer->tables.apis;
    bool is_operator = type == TYPE_OPERATOR;
    int64_t types = id_of(writer, range->types, AS_LIST), shapes = id_of(writer, range->shapes, AS_LIST);
    TABLE_APPEND(apis, INT(range->start_ns), INT(range->end_ns), INT(writer->framework->pid << 32 | range->thread),
                 INT(is_linked ? (int64_t)apis->row_count : NULL_INT), INT(name),
                 INT(is_operator ? range->sequence : NULL_INT), INT(is_operator ? range->forward_thread : NULL_INT),
                 INT(types), INT(shapes), INT(stack_of(writer, range->stack)), INT(type));
}

static void add_entry(struct row_writer *writer, const struct torch_range *range, int64_t name)
{
    TABLE_APPEND(writer->tables.connections, INT(writer->tables.apis->row_count),
                 INT(FIRST_QUEUE_CONNECTION + range->correlation));
    add_row(writer, range, name, true, TYPE_QUEUE);
}

/* An enqueue is named after its dequeue. */
static void add_queue(struct row_writer *writer)
{
    const struct torch_ranges *enqueues = &writer->framework->enqueues, *dequeues = &writer->framework->dequeues;
    struct keymap dequeue_of = {writer->ids.arena};
    for (uint32_t i = 0; i < dequeues->count; i++)
        *keymap_at(&dequeue_of, (uint64_t)dequeues->items[i].correlation) = i;
    for (const struct torch_range *range = enqueues->items; range < enqueues->items + enqueues->count; range++) {
        uint32_t dequeue = keymap_get(&dequeue_of, (uint64_t)range->correlation);
        add_entry(writer, range, id_of(writer, dequeue == NO_ROW ? NULL : dequeues->items[dequeue].name, AS_ENQUEUE));
    }
    for (const struct torch_range *range = dequeues->items; range < dequeues->items + dequeues->count; range++)
        add_entry(writer, range, id_of(writer, range->name, AS_DEQUEUE));
}

struct torch_tables torch_tables_build(struct raw_capture *capture, const struct framework *framework)
{
    struct arena *arena = capture->arena, *scratch = arena_temporary(arena);
    const struct torch_ranges *operators = &framework->operators;
    struct torch_tables tables = {
        table_new(arena, "PYTORCH_API",
                  "startNs, endNs, globalTid, connectionId, name, sequenceNumber, fwdThreadId, "
                  "inputDtypes, inputShapes, callchainId, type"),
        table_new(arena, "CONNECTION_IDS", "id, connectionId"),
        table_new(arena, "PYTORCH_CALLCHAINS", "id, stack, stackDepth")};
    struct linker linker = {framework,
                            index_ranges(scratch, operators),
                            index_ranges(scratch, &framework->dequeues),
                            {scratch},
                            ARENA_ZEROS(scratch, bool, operators->count),
                            tables.connections};
    for (size_t i = 0; i < framework->enqueues.count; i++)
        *keymap_at(&linker.enqueue_of_correlation, (uint64_t)framework->enqueues.items[i].correlation) = (uint32_t)i;
    link_passes(&linker, scratch);
    link_calls(&linker, capture);

    struct row_writer writer = {capture, framework, tables, {scratch}};
    table_reserve(tables.apis, operators->count + framework->enqueues.count + framework->dequeues.count);
    for (size_t i = 0; i < operators->count; i++)
        add_row(&writer, &operators->items[i], id_of(&writer, operators->items[i].name, AS_IT_IS), linker.is_linked[i],
                TYPE_OPERATOR);
    add_queue(&writer);
    arena_destroy(scratch);
    return tables;
}

union cell *torch_api_texts(const struct raw_capture *capture, const struct table *table, const char *column)
{
    bool is_api = !strcmp(table->name, "PYTORCH_API"), is_type = is_api && !strcmp(column, "type");
    bool is_name = is_api ? !strcmp(column, "name") || !strcmp(column, "inputDtypes") || !strcmp(column, "inputShapes")
                          : !strcmp(table->name, "PYTORCH_CALLCHAINS") && !strcmp(column, "stack");
    if (!is_type && !is_name)
        return NULL;
    const struct text *types[TYPE_QUEUE - TYPE_OPERATOR + 1];
    for (size_t i = 0; i < COUNT_OF(types); i++)
        types[i] = text_of(capture->arena, enum_name(ENUM_FRAMEWORK_API_TYPE, TYPE_OPERATOR + i));
    const int64_t *ids = table_ints(table, column);
    union cell *cells = ARENA_ARRAY(capture->arena, union cell, table->row_count);
    for (size_t row = 0; row < table->row_count; row++)
        cells[row].t = ids[row] == NULL_INT ? NULL
                       : is_type            ? types[ids[row] - TYPE_OPERATOR]
                                            : raw_text(capture, (name_id)ids[row]);
    return cells;
}
