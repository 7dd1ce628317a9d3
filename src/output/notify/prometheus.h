/* Gauges as a file for node_exporter's textfile collector. */
#pragma once

#include "base/arena.h"

enum { GAUGE_MAX_LABELS = 6 };

/* One sample. Its name, help and labels' names are ours; the labels' values may be any text. */
struct gauge {
    const char *name;
    const char *help;
    struct {
        const char *name, *value;
    } labels[GAUGE_MAX_LABELS]; /* up to the first without a name */
    double value;
};

/* Replaces the file in one step. The gauges may come in any order. Of two with one name and the same labels, the first
 * is kept, since the collector refuses both. */
bool prometheus_write(const char *path, const struct gauge *gauges, size_t count, struct error *error);
