#include "profile/raw/torch_api.h"

#include "base/sort.h"

/* torch_npu keeps the queue's ids apart from CANN's by this. */
#define FIRST_QUEUE_CONNECTION ((int64_t)5 << 28)

enum { TYPE_OPERATOR = 50001, TYPE_QUEUE = 50002, TYPE_MSTX = 50004 };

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

/* With the task queue, a launch happens on another thread, inside the dequeue of what the operator enqueued. */
static void link_call(struct linker *linker, struct torch_range call, int64_t connection, bool is_mark)
{
    const struct framework *framework = linker->framework;
    uint32_t dequeue = range_around(&linker->dequeues, &call);
    uint32_t enqueue = dequeue == NO_ROW ? NO_ROW
                                         : keymap_get(&linker->enqueue_of_correlation,
                                                      (uint64_t)framework->dequeues.items[dequeue].correlation);
    uint32_t op = range_around(&linker->operators, enqueue == NO_ROW ? &call : &framework->enqueues.items[enqueue]);
    if (op == NO_ROW || is_mstx(&framework->operators.items[op]) != is_mark)
        return;
    linker->is_linked[op] = true;
    TABLE_APPEND(linker->connections, INT(op), INT(connection));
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
        link_call(linker, (struct torch_range){mark->start_ns, mark->start_ns, mark->thread}, mark->connection, true);
    }
}

struct row_writer {
    struct raw_capture *capture;
    const struct framework *framework;
    struct torch_tables tables;
    struct keymap ids; /* by the address of a text, which the reader has interned */
};

static int64_t id_of(struct row_writer *writer, const char *prefix, const struct text *text)
{
    if (!text && !*prefix)
        return NULL_INT;
    uint32_t *id = keymap_at(&writer->ids, (uint64_t)(uintptr_t)text << 8 | (uint8_t)*prefix);
    if (*id == NO_ROW)
        *id = name_of(&writer->capture->names, arena_printf(writer->ids.arena, "%s%s", prefix, text_chars(text)));
    return *id;
}

static void add_row(struct row_writer *writer, const struct torch_range *range, const char *prefix, bool is_linked,
                    int type)
{
    struct table *apis = writer->tables.apis;
    bool is_operator = type != TYPE_QUEUE;
    TABLE_APPEND(apis, INT(range->start_ns), INT(range->end_ns), INT(writer->framework->pid << 32 | range->thread),
                 INT(is_linked ? (int64_t)apis->row_count : NULL_INT), INT(id_of(writer, prefix, range->name)),
                 INT(is_operator ? range->sequence : NULL_INT), INT(is_operator ? range->forward_thread : NULL_INT),
                 INT(id_of(writer, "", range->types)), INT(id_of(writer, "", range->shapes)), INT(NULL_INT), INT(type));
}

static void add_queue(struct row_writer *writer, const struct torch_ranges *ranges, const char *prefix)
{
    for (const struct torch_range *range = ranges->items; range < ranges->items + ranges->count; range++) {
        TABLE_APPEND(writer->tables.connections, INT(writer->tables.apis->row_count),
                     INT(FIRST_QUEUE_CONNECTION + range->correlation));
        add_row(writer, range, prefix, true, TYPE_QUEUE);
    }
}

struct torch_tables torch_tables_build(struct raw_capture *capture, const struct framework *framework)
{
    struct arena *arena = capture->arena, *scratch = arena_temporary(arena);
    const struct torch_ranges *operators = &framework->operators;
    struct torch_tables tables = {
        table_new(arena, "PYTORCH_API",
                  "startNs, endNs, globalTid, connectionId, name, sequenceNumber, fwdThreadId, "
                  "inputDtypes, inputShapes, callchainId, type"),
        table_new(arena, "CONNECTION_IDS", "id, connectionId")};
    struct linker linker = {framework,
                            index_ranges(scratch, operators),
                            index_ranges(scratch, &framework->dequeues),
                            {scratch},
                            ARENA_ZEROS(scratch, bool, operators->count),
                            tables.connections};
    for (size_t i = 0; i < framework->enqueues.count; i++)
        *keymap_at(&linker.enqueue_of_correlation, (uint64_t)framework->enqueues.items[i].correlation) = (uint32_t)i;
    link_calls(&linker, capture);

    struct row_writer writer = {capture, framework, tables, {scratch}};
    table_reserve(tables.apis, operators->count + framework->enqueues.count + framework->dequeues.count);
    for (size_t i = 0; i < operators->count; i++)
        add_row(&writer, &operators->items[i], "", linker.is_linked[i],
                is_mstx(&operators->items[i]) ? TYPE_MSTX : TYPE_OPERATOR);
    add_queue(&writer, &framework->enqueues, "Enqueue@");
    add_queue(&writer, &framework->dequeues, "Dequeue@");
    arena_destroy(scratch);
    return tables;
}

union cell *torch_api_texts(const struct raw_capture *capture, const struct table *apis, const char *column)
{
    bool is_type = !strcmp(column, "type");
    if (!is_type && strcmp(column, "name") != 0 && strcmp(column, "inputDtypes") != 0 &&
        strcmp(column, "inputShapes") != 0)
        return NULL;
    const struct text *types[TYPE_MSTX - TYPE_OPERATOR + 1];
    for (size_t i = 0; i < COUNT_OF(types); i++)
        types[i] = text_of(capture->arena, enum_name(ENUM_FRAMEWORK_API_TYPE, TYPE_OPERATOR + i));
    const int64_t *ids = table_ints(apis, column);
    union cell *cells = ARENA_ARRAY(capture->arena, union cell, apis->row_count);
    for (size_t row = 0; row < apis->row_count; row++)
        cells[row].t = ids[row] == NULL_INT ? NULL
                       : is_type            ? types[ids[row] - TYPE_OPERATOR]
                                            : raw_text(capture, (name_id)ids[row]);
    return cells;
}
