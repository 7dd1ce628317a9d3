/* Comparing two folders of results by content. */
#pragma once

#include "output/diff/rows.h"

struct diff_totals {
    size_t files, rows; /* that were compared */
    size_t differences; /* rows, tables and files that are on one side only */
};

/* Each path is a folder or a file. Appends a line or more to `report` for each table or file that differs. */
bool diff_paths(const char *const paths[2], const struct diff_options *options, struct buffer *report,
                struct diff_totals *totals, struct error *error);
