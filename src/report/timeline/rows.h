/* A rank's events as the page shows them: a row for each operator, with figures that no thinning changes. */
#pragma once

#include "recipes/diagnosis/op_class.h"
#include "recipes/timeline/events.h"

/* The operators with the least time beyond this many share a nameless row for each layer and class. */
enum { MOST_TIMELINE_ROWS = 2000 };

struct timeline_row {
    enum event_layer layer;
    enum op_class class;
    const struct text *name, *type; /* NULL for the rest of the operators */
    size_t first, count;            /* of the timeline's events */
    double total_ns;
    int64_t p95_ns, longest_ns;
};

struct timeline {
    int64_t rank;
    struct interval span; /* of all events and steps */
    struct timeline_row *rows;
    size_t row_count;
    /* By row, and then by start. */
    int64_t *starts_ns, *durations_ns;
    uint32_t *details;
    /* lane, group, label, type, shapes, stack. The label is null where it is the row's name. */
    const struct table *detail_table;
    const struct table *steps;
    const char **notes;
    size_t note_count;
};

/* It shares nothing with `self`, whose arena takes the temporaries. */
struct timeline *timeline_of_events(struct arena *arena, const struct rank_events *self);
