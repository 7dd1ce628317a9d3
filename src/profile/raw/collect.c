#include "profile/raw/collect.h"

#include "profile/db/scan.h"

enum { BATCH_ROWS = 4096 };

/* How a wanted column comes from a row. */
struct pick {
    const struct raw_column *column;
    size_t cell, minus; /* the second is SIZE_MAX unless it is a duration */
    bool is_named;
    union cell *cells;
    const struct text **names; /* of its enumeration, if those are wanted */
};

struct collector {
    struct raw_rows rows;
    struct raw_capture *capture;
    struct pick *picks;
    size_t pick_count, row_count; /* the second is of the batch at hand */
    size_t total_count;
    struct field *fields;
    struct table *table;
    struct batch_sink *sink; /* NULL for none, and once it has failed */
    struct error *error;
};

static void count_row(struct raw_rows *rows, const union cell *cells)
{
    (void)cells;
    ((struct collector *)rows)->row_count++;
}

static void collect_row(struct raw_rows *rows, const union cell *cells)
{
    struct collector *collector = (struct collector *)rows;
    for (const struct pick *pick = collector->picks; pick < collector->picks + collector->pick_count; pick++) {
        union cell cell = cells[pick->cell];
        if (pick->minus != SIZE_MAX)
            cell.i = difference_of(cell.i, cells[pick->minus].i);
        else if (pick->is_named && pick->column->type == RAW_NAME)
            cell.t = raw_text(collector->capture, (name_id)cell.i);
        pick->cells[collector->row_count] = cell;
    }
    collector->row_count++;
}

static bool plan_pick(const struct raw_table *table, const struct field *field, struct pick *pick)
{
    *pick = (struct pick){NULL, raw_column_named(table, field->name), SIZE_MAX};
    /* blockDim was blockNum's name before it became that of a column which these chips leave empty. */
    if (!strcmp(field->name, "blockDim") ? field->type != COLUMN_TEXT : pick->cell == SIZE_MAX)
        pick->cell = raw_column_named(table, source_other_name(field->name));
    if (!strcmp(field->name, DURATION_COLUMN)) {
        pick->cell = raw_column_named(table, "endNs");
        pick->minus = raw_column_named(table, "startNs");
    }
    if (pick->cell == SIZE_MAX)
        return false;
    pick->column = &table->columns[pick->cell];
    pick->is_named = field->type == COLUMN_TEXT && (pick->column->type == RAW_NAME || pick->column->names);
    return true;
}

enum column_type raw_column_type(const struct raw_column *column)
{
    return column->type == RAW_TEXT                                 ? COLUMN_TEXT
           : column->type == RAW_REAL || column->type == RAW_DOUBLE ? COLUMN_REAL
                                                                    : COLUMN_INT;
}

/* With NULL after the last. */
static const struct text **texts_of(struct arena *arena, const struct enum_item *items)
{
    const struct text **texts = NULL;
    size_t count = 0;
    for (; items->name; items++)
        ARENA_PUSH(arena, texts, count, text_of(arena, items->name));
    ARENA_PUSH(arena, texts, count, NULL);
    return texts;
}

static void name_values(const struct pick *pick, size_t row_count)
{
    for (size_t row = 0; row < row_count; row++) {
        size_t i = 0;
        while (pick->names[i] && pick->column->names[i].value != pick->cells[row].i)
            i++;
        pick->cells[row].t = pick->names[i];
    }
}

/* What has been collected, as the fields ask for it. */
static struct table *present(struct collector *collector)
{
    struct arena *arena = collector->capture->arena;
    for (const struct pick *pick = collector->picks; pick < collector->picks + collector->pick_count; pick++)
        if (pick->names)
            name_values(pick, collector->row_count);
    collector->total_count += collector->table->row_count = collector->row_count;
    collector->row_count = 0;
    return source_project(arena, collector->table, collector->fields, collector->pick_count);
}

static void stream_row(struct raw_rows *rows, const union cell *cells)
{
    struct collector *collector = (struct collector *)rows;
    if (collector->row_count == BATCH_ROWS && collector->sink &&
        !collector->sink->take(collector->sink, present(collector), collector->error))
        collector->sink = NULL;
    if (collector->sink)
        collect_row(rows, cells);
}

size_t raw_row_count(const struct raw_capture *capture, const struct raw_table *table)
{
    struct collector counter = {{count_row, capture->arena}};
    table->produce(capture, table, &counter.rows);
    return counter.row_count;
}

struct table *raw_collect(struct raw_capture *capture, const struct raw_table *table, const struct field *fields,
                          size_t count, struct batch_sink *sink, size_t *row_count, struct error *error)
{
    struct arena *arena = capture->arena;
    struct collector collector = {
        {sink ? stream_row : collect_row, arena},
        capture,
        ARENA_ARRAY(arena, struct pick, count),
        .fields = ARENA_ARRAY(arena, struct field, count),
        .table = table_with_rows(arena, table->name, sink ? BATCH_ROWS : raw_row_count(capture, table)),
        .sink = sink,
        .error = error};
    for (const struct field *field = fields; field < fields + count; field++) {
        struct pick *pick = &collector.picks[collector.pick_count];
        if (!plan_pick(table, field, pick))
            continue;
        enum column_type type = pick->is_named ? COLUMN_TEXT : raw_column_type(pick->column);
        pick->cells = table_add_column(collector.table, field->key, type, NULL);
        pick->names = pick->is_named && pick->column->names ? texts_of(arena, pick->column->names) : NULL;
        collector.fields[collector.pick_count++] = (struct field){field->key, field->type, field->key};
    }
    table->produce(capture, table, &collector.rows);
    struct table *rest = collector.sink == sink ? present(&collector) : NULL;
    capture->reading->counts.rows += *row_count = collector.total_count;
    return rest;
}
