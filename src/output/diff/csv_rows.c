/* A CSV file's rows, with numbers compared by value: "12.380" is "12.38". */
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "output/diff/rows.h"

/* Returns what ends the cell: a comma, a line's end, or NUL at the end of the text. */
static char next_cell(const char **at, const char *end, struct buffer *cell)
{
    bool is_quoted = false;
    for (cell->size = 0; *at < end;) {
        char c = *(*at)++;
        if (c == '"' && is_quoted && *at < end && **at == '"')
            buffer_append(cell, (*at)++, 1);
        else if (c == '"')
            is_quoted = !is_quoted;
        else if (!is_quoted && (c == ',' || c == '\n'))
            return c;
        else if (is_quoted || c != '\r')
            buffer_append(cell, &c, 1);
    }
    return 0;
}

static void add_cell(struct diff_side *side, const char *column, struct buffer *cell)
{
    const double last_place = 0.001, wait_us = 0.5; /* a wait is worked out in doubles that count quarters */
    const char *text = buffer_string(cell);
    double value;
    if (!number_parse_real(text, cell->size, &value)) {
        diff_add_exact(side, column, text, cell->size);
        return;
    }
    struct diff_number number = {diff_parse_number(text), 0, !strpbrk(text, ".eE")};
    if (strcasestr(column, "(us)")) {
        number.tolerance =
            strstr(column, "Wait Time") ? wait_us : MAX_OF(side->options->tolerance_ns / 1000, last_place);
        number.is_whole = value > 1e12;
    } else if (!number.is_whole) {
        number.tolerance = last_place;
    }
    diff_add_number(side, column, text, number);
}

bool diff_read_csv(struct diff_side *side, const char *text, size_t size, struct error *error)
{
    const char *at = text, *end = text + size, **columns = NULL;
    size_t count = 0;
    struct buffer cell = {.arena = side->arena};
    for (char after = ','; after == ',' && at < end;) {
        after = next_cell(&at, end, &cell);
        ARENA_PUSH(side->arena, columns, count, arena_strdup(side->arena, buffer_string(&cell)));
        diff_add_exact(side, columns[count - 1], "column", strlen("column"));
    }
    diff_end_row(side, true);
    for (size_t row = 1; at < end; row++) {
        size_t column = 0;
        for (char after = ','; after == ','; column++) {
            after = next_cell(&at, end, &cell);
            if (column == count)
                return error_set(error, "row %zu has more cells than the header", row);
            add_cell(side, columns[column], &cell);
        }
        diff_end_row(side, false);
    }
    return true;
}
