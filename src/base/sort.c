#include "base/sort.h"

#include "base/group.h"
#include "base/names.h"
#include "base/radix.h"
#include "base/select.h"

enum { FEW_ROWS = 48 };

struct sort_key {
    const struct column *column;
    bool descending;
};

struct sort_keys {
    struct sort_key *items;
    size_t count;
};

struct keyed_row {
    uint64_t key;
    uint32_t row;
};

static struct sort_keys find_keys(struct arena *arena, const struct table *table, const char *list)
{
    struct name_list names = names_parse(arena, list, false);
    struct sort_keys keys = {ARENA_ARRAY(arena, struct sort_key, names.count), names.count};
    for (size_t i = 0; i < names.count; i++)
        keys.items[i] = (struct sort_key){table_column(table, names.items[i].name), names.items[i].descending};
    return keys;
}

static bool comes_before(struct sort_keys keys, uint32_t a, uint32_t b)
{
    for (size_t i = 0; i < keys.count; i++) {
        const struct column *column = keys.items[i].column;
        int order = cell_compare(column->type, column->cells[a], column->cells[b]);
        if (!order)
            continue;
        bool any_null = cell_is_null(column->type, column->cells[a]) || cell_is_null(column->type, column->cells[b]);
        return keys.items[i].descending && !any_null ? order > 0 : order < 0;
    }
    return false;
}

/* The plain way, for few rows and for distinct strings. */
static void merge_sort(struct sort_keys keys, uint32_t *rows, uint32_t *spare, size_t count)
{
    if (count < 2)
        return;
    size_t half = count / 2;
    merge_sort(keys, rows, spare, half);
    merge_sort(keys, rows + half, spare, count - half);
    memcpy(spare, rows, half * sizeof *rows);
    for (size_t left = 0, right = half, to = 0; left < half; to++)
        rows[to] = right < count && comes_before(keys, rows[right], spare[left]) ? rows[right++] : spare[left++];
}

/* For each row, the place of its string among the column's distinct strings. */
static const int64_t *text_places(struct arena *arena, const struct column *column, size_t row_count)
{
    struct groups groups = groups_of_columns(arena, &column, 1, row_count);
    uint32_t *firsts = arena_copy(arena, groups.first_row, groups.count, sizeof *firsts);
    struct sort_key key = {column, false};
    merge_sort((struct sort_keys){&key, 1}, firsts, ARENA_ARRAY(arena, uint32_t, groups.count), groups.count);
    int64_t *of_group = ARENA_ARRAY(arena, int64_t, groups.count), *places = ARENA_ARRAY(arena, int64_t, row_count);
    for (size_t place = 0; place < groups.count; place++)
        of_group[groups.of_row[firsts[place]]] = column->texts[firsts[place]] ? (int64_t)place : NULL_INT;
    for (size_t row = 0; row < row_count; row++)
        places[row] = of_group[groups.of_row[row]];
    return places;
}

/* An unsigned number that sorts as the cell does, with UINT64_MAX for null. */
static uint64_t ordered_bits(bool is_real, union cell cell, bool descending)
{
    if (is_real ? isnan(cell.r) : cell.i == NULL_INT)
        return UINT64_MAX;
    int64_t value = is_real && cell.i < 0 ? -(cell.i & INT64_MAX) : cell.i;
    return (uint64_t)(descending ? -value : value) + (uint64_t)INT64_MAX;
}

static struct keyed_row *radix_sort(struct keyed_row *from, struct keyed_row *to, size_t count, uint64_t varying)
{
    while (varying) {
        int shift = __builtin_ctzll(varying);
        varying &= ~((uint64_t)(RADIX_DIGITS - 1) << shift);
        radix_pass(from, to, count, sizeof *from, 0, shift);
        struct keyed_row *sorted = to;
        to = from;
        from = sorted;
    }
    return from;
}

static void sort_by_key(struct arena *arena, struct sort_key key, uint32_t *rows, size_t count)
{
    struct arena_mark mark = arena_mark(arena);
    const union cell *cells = key.column->cells;
    if (key.column->type >= COLUMN_TEXT)
        cells = (const union cell *)text_places(arena, key.column, count);
    struct keyed_row *keyed = ARENA_ARRAY(arena, struct keyed_row, 2 * count);
    uint64_t varying = 0, previous = 0;
    bool in_order = true;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = ordered_bits(key.column->type == COLUMN_REAL, cells[rows[i]], key.descending);
        keyed[i] = (struct keyed_row){bits, rows[i]};
        varying |= bits ^ keyed[0].key;
        in_order &= previous <= bits;
        previous = bits;
    }
    if (!in_order) {
        keyed = radix_sort(keyed, keyed + count, count, varying);
        for (size_t i = 0; i < count; i++)
            rows[i] = keyed[i].row;
    }
    arena_rewind(arena, mark);
}

uint32_t *table_order(struct arena *arena, const struct table *table, const char *keys)
{
    size_t count = table->row_count;
    struct sort_keys found = find_keys(arena, table, keys);
    uint32_t *rows = ARENA_ARRAY(arena, uint32_t, count), spare[FEW_ROWS];
    for (size_t row = 0; row < count; row++)
        rows[row] = (uint32_t)row;
    if (count <= 2 * (size_t)FEW_ROWS)
        merge_sort(found, rows, spare, count);
    else
        for (size_t i = found.count; i--;)
            sort_by_key(arena, found.items[i], rows, count);
    return rows;
}

struct table *table_sort(struct arena *arena, const struct table *table, const char *keys)
{
    return table_take(arena, table, table_order(arena, table, keys), table->row_count);
}

struct table *table_top(struct arena *arena, const struct table *table, const char *keys, size_t count)
{
    count = MIN_OF(count, table->row_count);
    if (!count || count > FEW_ROWS)
        return table_take(arena, table, table_order(arena, table, keys), count);
    struct sort_keys found = find_keys(arena, table, keys);
    uint32_t best[FEW_ROWS + 1] = {0};
    const struct column *lead = found.count && found.items[0].column->type < COLUMN_TEXT ? found.items[0].column : NULL;
    uint64_t worst = UINT64_MAX; /* of the leading key among the best, once there are enough of them */
    for (uint32_t row = 0; row < table->row_count; row++) {
        if (lead && ordered_bits(lead->type == COLUMN_REAL, lead->cells[row], found.items[0].descending) > worst)
            continue;
        size_t place = MIN_OF((size_t)row, count);
        for (; place && comes_before(found, row, best[place - 1]); place--)
            best[place] = best[place - 1];
        best[place] = row;
        if (lead && row + 1 >= count)
            worst = ordered_bits(lead->type == COLUMN_REAL, lead->cells[best[count - 1]], found.items[0].descending);
    }
    return table_take(arena, table, best, count);
}
