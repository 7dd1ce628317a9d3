#include "base/table.h"

#include "base/names.h"

static const char *const TYPE_NAMES[] = {"int", "real", "text", "blob"};

int cell_compare(enum column_type type, union cell a, union cell b)
{
    if (type == COLUMN_TEXT || type == COLUMN_BLOB)
        return text_compare(a.t, b.t);
    bool a_null = cell_is_null(type, a), b_null = cell_is_null(type, b);
    if (a_null || b_null)
        return a_null - b_null;
    return type == COLUMN_INT ? (a.i > b.i) - (a.i < b.i) : (a.r > b.r) - (a.r < b.r);
}

enum column_type column_type_named(const char *name)
{
    for (size_t type = 0; type < COUNT_OF(TYPE_NAMES); type++)
        if (!name || !strcmp(name, TYPE_NAMES[type]))
            return (enum column_type)type;
    fatal("there is no column type \"%s\"", name);
}

static void check_row_count(const char *name, size_t row_count)
{
    if (row_count >= UINT32_MAX)
        fatal("table %s would have %zu rows, over the limit of 4,294,967,294", name, row_count);
}

struct table *table_with_rows(struct arena *arena, const char *name, size_t row_count)
{
    struct table *table = ARENA_NEW(arena, struct table);
    *table = (struct table){.arena = arena, .name = name ? name : "", .row_count = row_count};
    check_row_count(table->name, row_count);
    return table;
}

struct table *table_new(struct arena *arena, const char *name, const char *columns)
{
    struct table *table = table_with_rows(arena, name, 0);
    struct name_list names = names_parse(arena, columns, false);
    for (size_t i = 0; i < names.count; i++)
        table_add_column(table, names.items[i].alias, column_type_named(names.items[i].type), NULL);
    return table;
}

void table_reserve(struct table *table, size_t row_count)
{
    if (row_count <= table->row_capacity)
        return;
    check_row_count(table->name, row_count);
    size_t capacity = MAX_OF(row_count, MAX_OF(2 * table->row_count, (size_t)16));
    for (size_t i = 0; i < table->column_count; i++) {
        union cell *cells = ARENA_ARRAY(table->arena, union cell, capacity);
        if (table->row_count)
            memcpy(cells, table->columns[i].cells, table->row_count * sizeof *cells);
        table->columns[i].cells = cells;
    }
    table->row_capacity = capacity;
}

void table_append(struct table *table, const struct value *values, size_t count)
{
    if (count != table->column_count)
        fatal("table %s has %zu columns, but a row has %zu", table->name, table->column_count, count);
    table_reserve(table, table->row_count + 1);
    for (size_t i = 0; i < count; i++) {
        struct column *column = &table->columns[i];
        if (values[i].type != column->type)
            fatal("%s.%s is %s, not %s", table->name, column->name, TYPE_NAMES[column->type],
                  TYPE_NAMES[values[i].type]);
        column->cells[table->row_count] = values[i].cell;
    }
    table->row_count++;
}

union cell *table_add_column(struct table *table, const char *name, enum column_type type, union cell *cells)
{
    struct column column = {.name = name, .type = type, .cells = cells};
    if (!cells)
        column.cells = ARENA_ARRAY(table->arena, union cell, table->row_count);
    table->row_capacity = 0; /* the next row appended moves every column to cells of the table's own */
    struct column *old = table_find(table, name);
    if (old)
        *old = column;
    else
        ARENA_PUSH(table->arena, table->columns, table->column_count, column);
    return column.cells;
}

static void *add_filled(struct table *table, const char *name, enum column_type type, union cell cell)
{
    union cell *cells = table_add_column(table, name, type, NULL);
    for (size_t row = 0, count = table->row_count; row < count; row++)
        cells[row] = cell;
    return cells;
}

int64_t *table_add_ints(struct table *table, const char *name)
{
    return add_filled(table, name, COLUMN_INT, cell_null(COLUMN_INT));
}

double *table_add_reals(struct table *table, const char *name)
{
    return add_filled(table, name, COLUMN_REAL, cell_null(COLUMN_REAL));
}

const struct text **table_add_texts(struct table *table, const char *name)
{
    return add_filled(table, name, COLUMN_TEXT, cell_null(COLUMN_TEXT));
}

void table_add_constant(struct table *table, const char *name, struct value value)
{
    add_filled(table, name, value.type, value.cell);
}

struct column *table_find(const struct table *table, const char *name)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].name[0] == name[0] && !strcmp(table->columns[i].name, name))
            return &table->columns[i];
    return NULL;
}

struct column *table_column(const struct table *table, const char *name)
{
    struct column *column = table_find(table, name);
    if (!column)
        fatal("table %s has no column \"%s\"", table->name, name);
    return column;
}

static void *typed_cells(const struct table *table, const char *name, enum column_type type)
{
    const struct column *column = table_column(table, name);
    if (column->type != type)
        fatal("%s.%s is %s, not %s", table->name, name, TYPE_NAMES[column->type], TYPE_NAMES[type]);
    return column->cells;
}

int64_t *table_ints(const struct table *table, const char *name)
{
    return typed_cells(table, name, COLUMN_INT);
}

double *table_reals(const struct table *table, const char *name)
{
    return typed_cells(table, name, COLUMN_REAL);
}

const struct text **table_texts(const struct table *table, const char *name)
{
    return typed_cells(table, name, COLUMN_TEXT);
}

void table_list_put(struct arena *arena, struct table_list *list, const char *name, const struct table *table)
{
    struct table *view = table_with_rows(arena, name, table->row_count);
    for (size_t i = 0; i < table->column_count; i++)
        ARENA_PUSH(arena, view->columns, view->column_count, table->columns[i]);
    for (size_t i = 0; i < list->count; i++) {
        if (!strcmp(list->items[i]->name, name)) {
            list->items[i] = view;
            return;
        }
    }
    ARENA_PUSH(arena, list->items, list->count, view);
}

const struct table *table_list_find(const struct table_list *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++)
        if (!strcmp(list->items[i]->name, name))
            return list->items[i];
    return NULL;
}
