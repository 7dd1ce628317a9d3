/* Splitting CSV into rows of cells: quotes, doubled quotes, newlines inside quotes, and any kind of line end. */
#pragma once

#include "profile/text/input.h"

/* Without its quotes. */
struct csv_cell {
    char *chars;
    size_t size;
    bool has_doubled_quotes; /* see csv_cell_resolve */
};

struct csv_row {
    struct csv_cell *cells; /* these point into the input's window */
    size_t count, capacity;
    size_t size, line_count; /* with its line end */
    bool is_ended;           /* by a line end, and not by the end of the file */
    bool has_open_quote;
};

/* The row at `input->at`, which stays where it is. Start with a zeroed row. False at the end, or on failure. */
bool csv_row_split(struct input *input, char separator, struct csv_row *row);
/* Trims the cell, and undoubles its quotes in place, after which its row cannot be split again. */
void csv_cell_resolve(struct csv_cell *cell);
