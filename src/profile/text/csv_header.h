/* Finding a CSV file's header, and with it the separator and the place of each wanted column. */
#pragma once

#include "profile/text/csv.h"
#include "profile/text/csv_rows.h"

#define CSV_ABSENT SIZE_MAX

struct csv_header {
    char separator;
    size_t width, line;
    size_t *places; /* for each wanted column: its cell in a row, or CSV_ABSENT */
};

/* Leaves the input after the header. Without one, the input has a failure that says which column is missing. */
bool csv_header_find(struct input *input, const struct csv_column *columns, struct csv_header *header);
/* Which of the column's headers the cell is, from 0, or CSV_ABSENT. Only letters and digits count, in any case. */
size_t csv_header_match(const struct csv_column *column, struct csv_cell cell);
