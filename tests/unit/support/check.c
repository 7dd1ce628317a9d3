#include "support/check.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/convert.h"
#include "base/file.h"

int arena_setup(void **state)
{
    *state = arena_create();
    return 0;
}

int arena_teardown(void **state)
{
    arena_destroy(*state);
    return 0;
}

uint64_t random_next(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

uint64_t random_below(uint64_t *state, uint64_t limit)
{
    return random_next(state) % limit;
}

const char *temporary_folder(struct arena *arena)
{
    const char *path = folder_temporary(arena, getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp", "msprof-cluster-test");
    assert_non_null(path);
    return path;
}

struct table *table_from_text(struct arena *arena, const char *columns, const char *rows)
{
    struct table *table = table_new(arena, "test", columns);
    struct value *values = ARENA_ARRAY(arena, struct value, table->column_count);
    while (*rows) {
        for (size_t i = 0; i < table->column_count; i++) {
            size_t size = strcspn(rows, ",;");
            enum column_type type = table->columns[i].type;
            values[i] = (struct value){type, size ? convert_chars(arena, rows, size, type) : cell_null(type)};
            rows += size + (rows[size] != '\0');
        }
        table_append(table, values, table->column_count);
    }
    return table;
}

const char *table_as_text(struct arena *arena, const struct table *table)
{
    struct buffer text = {.arena = arena};
    for (size_t row = 0; row < table->row_count; row++) {
        for (size_t i = 0; i < table->column_count; i++) {
            struct value value = {table->columns[i].type, table->columns[i].cells[row]};
            buffer_printf(&text, "%s%s",
                          i     ? ","
                          : row ? ";"
                                : "",
                          text_chars(convert_value(arena, value, COLUMN_TEXT).t));
        }
    }
    return buffer_string(&text);
}

void assert_tables_equal(const struct table *a, const struct table *b)
{
    assert_int_equal(a->column_count, b->column_count);
    assert_int_equal(a->row_count, b->row_count);
    for (size_t i = 0; i < a->column_count; i++) {
        assert_string_equal(a->columns[i].name, b->columns[i].name);
        assert_int_equal(a->columns[i].type, b->columns[i].type);
        for (size_t row = 0; row < a->row_count; row++)
            if (cell_compare(a->columns[i].type, a->columns[i].cells[row], b->columns[i].cells[row]))
                fail_msg("column %s differs in row %zu", a->columns[i].name, row);
    }
}
