/* Reading the named columns of a profiler's CSV file, also after a spreadsheet has saved it again. The header may be
 * below a title, in any case and order, and the separator may be a comma, a semicolon, a tab or a bar. */
#pragma once

#include "base/table.h"
#include "profile/reading.h"

/* An empty cell is null. So are N/A and the like, where a number is wanted. */
enum csv_kind {
    CSV_TEXT,
    CSV_INT,
    CSV_REAL,
    CSV_DURATION, /* microseconds in the file, and whole nanoseconds in the table */
    CSV_TIMESTAMP /* the same, and an error if a spreadsheet has rounded it */
};

/* A list of these ends with one that has no name. At least one is required. */
struct csv_column {
    const char *name;    /* in the table */
    const char *headers; /* in the file, best first: "Start Time(us)|Task Start Time(us)" */
    enum csv_kind kind;
    bool is_required;
};

/* The table has those of the columns that the file has. NULL on failure, with a message that names file and line. */
struct table *csv_read(struct reading *reading, const char *path, const struct csv_column *columns,
                       struct error *error);
