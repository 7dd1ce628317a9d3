#include "recipes/custom/collect.h"

#include <strings.h>

#include "base/convert.h"

struct column *sql_find_column(const struct table *table, const char *name)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (!strcasecmp(table->columns[i].name, name))
            return &table->columns[i];
    return NULL;
}

static struct table *empty_result(struct arena *arena, sqlite3_stmt *statement)
{
    struct table *table = table_with_rows(arena, "", 0);
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        const char *given = sqlite3_column_name(statement, i), *name = arena_strdup(arena, given ? given : "");
        for (int copy = 2; sql_find_column(table, name); copy++)
            name = arena_printf(arena, "%s_%d", given, copy);
        table_add_column(table, name, COLUMN_INT, NULL);
    }
    return table;
}

static const struct text *hex_of(struct arena *arena, const unsigned char *bytes, size_t size)
{
    char *digits = arena_alloc(arena, size, 2);
    for (size_t i = 0; i < size; i++) {
        digits[2 * i] = "0123456789ABCDEF"[bytes[i] >> 4];
        digits[2 * i + 1] = "0123456789ABCDEF"[bytes[i] & 15];
    }
    return text_new(arena, digits, 2 * size);
}

static struct value read_value(struct arena *arena, struct text_pool *pool, sqlite3_value *value)
{
    int type = sqlite3_value_type(value);
    if (type == SQLITE_INTEGER || type == SQLITE_NULL)
        return INT(type == SQLITE_NULL ? NULL_INT : sqlite3_value_int64(value));
    if (type == SQLITE_FLOAT)
        return REAL(sqlite3_value_double(value));
    const unsigned char *bytes = type == SQLITE_TEXT ? sqlite3_value_text(value) : sqlite3_value_blob(value);
    size_t size = bytes ? (size_t)sqlite3_value_bytes(value) : 0;
    return TEXT(type == SQLITE_TEXT ? text_intern(pool, bytes ? (const char *)bytes : "", size)
                                    : hex_of(arena, bytes, size));
}

static void widen(struct arena *arena, struct column *column, size_t row_count, enum column_type type)
{
    for (size_t row = 0; row < row_count; row++)
        column->cells[row] = convert_value(arena, (struct value){column->type, column->cells[row]}, type);
    column->type = type;
}

struct table *collect_rows(struct sandbox *sandbox, sqlite3_stmt *statement)
{
    struct arena *arena = sandbox->arena;
    struct table *table = empty_result(arena, statement);
    struct text_pool *pool = text_pool_create(arena);
    int status;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
        table_reserve(table, table->row_count + 1);
        size_t bytes = table->column_count * sizeof(union cell);
        for (size_t i = 0; i < table->column_count; i++) {
            struct column *column = &table->columns[i];
            struct value value = read_value(arena, pool, sqlite3_column_value(statement, (int)i));
            if (value.type > column->type)
                widen(arena, column, table->row_count, value.type);
            column->cells[table->row_count] = convert_value(arena, value, column->type);
            bytes += value.type == COLUMN_TEXT ? value.cell.t->size : 0;
        }
        table->row_count++;
        if (!sandbox_hold(sandbox, (int64_t)bytes))
            return NULL;
    }
    return status == SQLITE_DONE ? table : NULL;
}
