#include "recipes/custom/row_order.h"

#include "base/buffer.h"
#include "base/sort.h"

/* In ascending order SQL has nulls first, and our sort has them last. */
static void put_nulls_first(struct table *keys, const struct column *column, struct buffer *names)
{
    size_t row = 0;
    while (row < keys->row_count && !cell_is_null(column->type, column->cells[row]))
        row++;
    if (row == keys->row_count)
        return;
    const char *name = arena_printf(keys->arena, "k%zu", keys->column_count);
    int64_t *is_set = table_add_ints(keys, name);
    for (row = 0; row < keys->row_count; row++)
        is_set[row] = !cell_is_null(column->type, column->cells[row]);
    buffer_printf(names, ",%s", name);
}

const uint32_t *row_order(struct arena *arena, const struct column *columns, size_t row_count,
                          const struct access *access)
{
    struct table *keys = table_with_rows(arena, "keys", row_count);
    struct buffer names = {.arena = arena};
    for (const struct access_key *key = access->keys; key < access->keys + access->key_count; key++) {
        const struct column *column = &columns[key->column];
        if (!access->is_lookup && !key->descending)
            put_nulls_first(keys, column, &names);
        const char *name = arena_printf(arena, "k%zu", keys->column_count);
        table_add_column(keys, name, column->type, column->cells);
        buffer_printf(&names, ",%s%s", key->descending ? "-" : "", name);
    }
    return table_order(arena, keys, buffer_string(&names) + 1);
}

static int compare(const struct column *columns, size_t row, const struct access *access, const struct value *keys)
{
    int order = 0;
    for (size_t i = 0; !order && i < access->key_count; i++)
        order = cell_compare(keys[i].type, columns[access->keys[i].column].cells[row], keys[i].cell);
    return order;
}

void row_order_find(const struct column *columns, const uint32_t *order, size_t row_count, const struct access *access,
                    const struct value *keys, size_t *first, size_t *end)
{
    size_t low = 0, high = row_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare(columns, order[middle], access, keys) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    while (high < row_count && !compare(columns, order[high], access, keys))
        high++;
    *first = low;
    *end = high;
}
