#include "base/select.h"

#include "base/convert.h"
#include "base/cpu.h"
#include "base/names.h"

static void *add_like(struct table *table, const struct column *model, const char *name, union cell *cells)
{
    struct column column = {.name = name, .type = model->type, .declared = model->declared, .cells = cells};
    if (!cells)
        column.cells = ARENA_ARRAY(table->arena, union cell, table->row_count);
    ARENA_PUSH(table->arena, table->columns, table->column_count, column);
    return column.cells;
}

struct table *table_slice(struct arena *arena, const struct table *table, size_t first, size_t count)
{
    first = MIN_OF(first, table->row_count);
    struct table *slice = table_with_rows(arena, table->name, MIN_OF(count, table->row_count - first));
    for (size_t i = 0; i < table->column_count; i++)
        add_like(slice, &table->columns[i], table->columns[i].name, table->columns[i].cells + first);
    return slice;
}

struct table *table_select(struct arena *arena, const struct table *table, const char *columns)
{
    if (!columns)
        return table_slice(arena, table, 0, table->row_count);
    struct table *selected = table_with_rows(arena, table->name, table->row_count);
    struct name_list names = names_parse(arena, columns, false);
    for (size_t i = 0; i < names.count; i++) {
        const struct name_item *item = &names.items[i];
        const struct column *source = table_column(table, item->name);
        enum column_type type = item->type ? column_type_named(item->type) : source->type;
        if (type == source->type)
            add_like(selected, source, item->alias, source->cells);
        else
            table_add_column(selected, item->alias, type, convert_column(arena, source, table->row_count, type));
    }
    return selected;
}

struct table *table_take(struct arena *arena, const struct table *table, const uint32_t *rows, size_t count)
{
    struct table *taken = table_with_rows(arena, table->name, count);
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *source = &table->columns[i];
        const union cell *from = source->cells, null = cell_null(source->type);
        union cell *to = add_like(taken, source, source->name, NULL);
        for (size_t row = 0; row < count; row++)
            to[row] = rows[row] == NO_ROW ? null : from[rows[row]];
    }
    return taken;
}

struct table *table_filter(struct arena *arena, const struct table *table, const bool *keep)
{
    size_t row_count = table->row_count, count = 0;
    if (!row_count || !memchr(keep, false, row_count))
        return table_select(arena, table, NULL);
    uint32_t *rows = ARENA_ARRAY(arena, uint32_t, row_count);
    for (size_t row = 0; row < row_count; row++) {
        rows[count] = (uint32_t)row;
        count += keep[row];
    }
    return table_take(arena, table, rows, count);
}

struct table *table_between(struct arena *arena, const struct table *table, const char *column, int64_t least,
                            int64_t greatest)
{
    const int64_t *values = table_ints(table, column);
    bool *keep = ARENA_ARRAY(arena, bool, table->row_count);
    least = MAX_OF(least, NULL_INT + 1);
    for (size_t row = 0, count = table->row_count; row < count; row++)
        keep[row] = (values[row] >= least) & (values[row] <= greatest);
    return table_filter(arena, table, keep);
}

struct table *table_where(struct arena *arena, const struct table *table, const char *column,
                          bool (*test)(const struct text *, const char *), const char *argument)
{
    /* Names repeat, so the answer for each is remembered. */
    enum { REMEMBERED = 256 };
    const struct text *asked[REMEMBERED] = {0}, **texts = table_texts(table, column);
    bool answers[REMEMBERED] = {0}, *keep = ARENA_ARRAY(arena, bool, table->row_count);
    for (size_t row = 0; row < table->row_count; row++) {
        const struct text *text = texts[row];
        size_t slot = text ? text->hash % REMEMBERED : 0;
        if (!text || asked[slot] != text) {
            asked[slot] = text;
            answers[slot] = test(text, argument);
        }
        keep[row] = answers[slot];
    }
    return table_filter(arena, table, keep);
}

VECTORISED static bool has_null(const struct column *column, size_t row_count)
{
    const union cell *cells = column->cells, null = cell_null(column->type);
    size_t found = 0;
    if (column->type == COLUMN_REAL)
        for (size_t row = 0; row < row_count; row++)
            found += isnan(cells[row].r) != 0;
    else
        for (size_t row = 0; row < row_count; row++)
            found += cells[row].i == null.i;
    return found != 0;
}

struct table *table_drop_nulls(struct arena *arena, const struct table *table, const char *columns)
{
    struct name_list names = names_parse(arena, columns, false);
    size_t row_count = table->row_count;
    bool *keep = NULL;
    for (size_t i = 0; i < names.count; i++) {
        const struct column *column = table_column(table, names.items[i].name);
        if (!has_null(column, row_count))
            continue;
        if (!keep)
            keep = memset(ARENA_ARRAY(arena, bool, row_count), true, row_count);
        for (size_t row = 0; row < row_count; row++)
            keep[row] &= !cell_is_null(column->type, column->cells[row]);
    }
    return keep ? table_filter(arena, table, keep) : table_select(arena, table, NULL);
}

struct table *table_concat(struct arena *arena, const struct table *const *tables, size_t count)
{
    if (count == 1)
        return table_select(arena, tables[0], NULL);
    size_t row_count = 0;
    for (size_t t = 0; t < count; t++)
        row_count += tables[t]->row_count;
    struct table *whole = table_with_rows(arena, tables[0]->name, row_count);
    for (size_t i = 0; i < tables[0]->column_count; i++) {
        const struct column *model = &tables[0]->columns[i];
        union cell *to = add_like(whole, model, model->name, NULL);
        for (size_t t = 0; t < count; t++) {
            const struct column *source = table_column(tables[t], model->name);
            if (source->type != model->type)
                fatal("column %s.%s has different types in tables that are joined end to end", whole->name,
                      model->name);
            if (tables[t]->row_count)
                memcpy(to, source->cells, tables[t]->row_count * sizeof *to);
            to += tables[t]->row_count;
        }
    }
    return whole;
}

void table_own_texts(struct table *table, size_t first, struct text_pool **pool)
{
    for (const struct column *column = table->columns; column < table->columns + table->column_count; column++) {
        if (column->type == COLUMN_TEXT && !*pool)
            *pool = text_pool_create(table->arena);
        for (size_t row = first; column->type >= COLUMN_TEXT && row < table->row_count; row++) {
            const struct text *text = column->texts[row];
            if (text)
                column->texts[row] = column->type == COLUMN_TEXT ? text_intern(*pool, text->chars, text->size)
                                                                 : text_copy(table->arena, text);
        }
    }
}

struct table *table_copy(struct arena *arena, const struct table *table)
{
    struct table *copy = table_with_rows(arena, arena_strdup(arena, table->name), table->row_count);
    for (size_t i = 0; i < table->column_count; i++) {
        struct column model = table->columns[i];
        model.declared = model.declared ? arena_strdup(arena, model.declared) : NULL;
        add_like(copy, &model, arena_strdup(arena, model.name),
                 arena_copy(arena, model.cells, table->row_count, sizeof *model.cells));
    }
    table_own_texts(copy, 0, &(struct text_pool *){NULL});
    return copy;
}
