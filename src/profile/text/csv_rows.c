#include "profile/text/csv_rows.h"

#include <string.h>

#include "profile/text/find.h"

enum { MOST_CELLS = 1 << 16 };

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* The first of the three, or the window's end: a NUL in the file is an ordinary byte. */
static ALWAYS_INLINE char *find_within(char *at, const char *end, char a, char b, char c)
{
    while (UNLIKELY(!*(at = find_byte(at, a, b, c)) && at < end))
        at++;
    return at;
}

/* Returns what follows the closing quote. */
static char *split_quoted(char *at, char *end, struct csv_row *row, struct csv_cell *cell)
{
    cell->chars = ++at;
    for (; (at = find_within(at, end, '"', '\n', '"')) < end; at++) {
        if (*at == '\n')
            row->line_count++;
        else if (at[1] == '"')
            cell->has_doubled_quotes = true, at++;
        else
            break;
    }
    cell->size = (size_t)(at - cell->chars);
    row->has_open_quote = at == end;
    return at + (at < end);
}

/* Returns the separator or line end that follows the cell. */
static ALWAYS_INLINE char *split_cell(char *at, char *end, char separator, struct csv_row *row, struct csv_cell *cell)
{
    while (UNLIKELY(*at == ' '))
        at++;
    *cell = (struct csv_cell){at};
    char *rest = UNLIKELY(*at == '"') ? split_quoted(at, end, row, cell) : at;
    char *stop = find_within(rest, end, separator, '\n', '\r'), *last = stop;
    while (last > rest && is_blank(last[-1]))
        last--;
    /* Text after a closing quote means that the quotes were the cell's own. */
    if (LIKELY(last > rest))
        *cell = (struct csv_cell){at, (size_t)(last - at)};
    return stop;
}

static bool make_room(struct input *input, struct csv_row *row)
{
    if (row->capacity >= MOST_CELLS)
        return input_fail(input, "a row has over %d cells", MOST_CELLS);
    row->capacity = MAX_OF(2 * row->capacity, (size_t)64);
    struct csv_cell *cells = ARENA_ARRAY(input->reading->arena, struct csv_cell, row->capacity);
    if (row->count)
        memcpy(cells, row->cells, row->count * sizeof *cells);
    row->cells = cells;
    return true;
}

bool csv_row_split(struct input *input, char separator, struct csv_row *row)
{
    for (bool is_last = false;; is_last = !input_more(input)) {
        char *at = input->at, *end = input->end;
        *row = (struct csv_row){row->cells, .capacity = row->capacity, .line_count = 1};
        for (;; at++) {
            if (UNLIKELY(row->count == row->capacity) && !make_room(input, row))
                return false;
            at = split_cell(at, end, separator, row, &row->cells[row->count++]);
            if (*at != separator)
                break;
        }
        row->is_ended = at < end;
        at += row->is_ended + (at[0] == '\r' && at[1] == '\n');
        row->size = (size_t)(at - input->at);
        if (at < end || is_last)
            return row->size && !input->failure;
    }
}

void csv_cell_resolve(struct csv_cell *cell)
{
    if (cell->has_doubled_quotes) {
        size_t size = 0;
        for (size_t i = 0; i < cell->size; i++)
            i += (cell->chars[size++] = cell->chars[i]) == '"';
        *cell = (struct csv_cell){cell->chars, size};
    }
    while (cell->size && is_blank(cell->chars[cell->size - 1]))
        cell->size--;
    while (cell->size && is_blank(*cell->chars))
        cell->chars++, cell->size--;
}
