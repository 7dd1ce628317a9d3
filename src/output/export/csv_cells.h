/* The cells of a long CSV file. Each ends in a comma, and end_row turns the last of those into a newline. */
#pragma once

#include "output/export/sink.h"

#define INT_CELL(sink, value) (put_int(sink, (int64_t)(value)), PUT(sink, ","))
#define NAME_CELL(sink, name) (put_name(sink, name), PUT(sink, ","))
#define DURATION_CELL(sink, ns) (put_thousandths(sink, ns), PUT(sink, ","))
/* The tab keeps a spreadsheet from rounding it to 15 digits. */
#define TIME_CELL(sink, ns) (put_thousandths(sink, ns), PUT(sink, "\t,"))

static inline void end_row(struct sink *sink)
{
    sink->at[-1] = '\n';
}
