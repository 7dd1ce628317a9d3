/* The kinds of record that are lines of text: "SECONDS:NANOSECONDS" on the device's clock, and then numbers. */
#pragma once

#include "profile/raw/slices.h"

enum { MOST_LINE_NUMBERS = 15 };

struct sample_line {
    int64_t time_ns;
    double numbers[MOST_LINE_NUMBERS]; /* finite, and not negative */
    size_t count;
};

/* False unless the line is a time and from one to MOST_LINE_NUMBERS numbers. */
bool line_parse(const char *chars, size_t size, struct sample_line *line);

/* Returns false for a line that has too few numbers. */
typedef bool line_visitor(void *context, const struct sample_line *line);
/* A line may straddle slices. Headers are skipped; what is missing, cut off or bad goes into the notes. */
bool lines_read(const struct slices *slices, const char *kind, struct reading *reading, line_visitor *visit,
                void *context, struct error *error);
