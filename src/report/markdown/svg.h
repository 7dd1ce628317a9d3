/* The Markdown report's charts, as SVG. They are drawn here, since that report is the one that needs no Node.js. */
#pragma once

#include "base/table.h"
#include "recipes/diagnosis/phrase.h"

struct svg_series {
    const char *label;
    const char *colour;
    const double *values; /* one for each bar; NaN counts as 0 */
};

/* Horizontal bars, each of the series end to end, with its total after it. A legend names the series, if several. */
struct svg_bars {
    const char *const *labels;
    size_t count;
    const struct svg_series *series;
    size_t series_count;
    enum unit unit;
};
const char *svg_bars(struct arena *arena, const struct svg_bars *bars);

/* A grid whose cells grow warmer from a heat of 0 to 1, and cooler down to -1. A cell with a NaN heat is left empty. */
struct svg_grid {
    const char *const *row_labels, *const *column_labels;
    size_t row_count, column_count;
    const double *heats;      /* row by row */
    const char *const *texts; /* likewise */
};
const char *svg_grid(struct arena *arena, const struct svg_grid *grid);

/* That of web/src/styles/tokens.css for an operator's class or "idle". */
const char *svg_colour(const char *name);
