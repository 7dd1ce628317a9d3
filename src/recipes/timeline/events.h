/* Everything that happened on one rank, on its host and its device, in one shape. */
#pragma once

#include "recipes/recipe.h"

/* Where an event was recorded. The host's come first. */
enum event_layer {
    EVENTS_MARK,
    EVENTS_PYTHON,
    EVENTS_FRAMEWORK,
    EVENTS_CANN,
    EVENTS_TASK,
    EVENTS_COLLECTIVE,
    EVENTS_TRANSFER,
    EVENT_LAYERS
};

/* "mark", "python", "framework", "cann", "task", "collective" or "transfer". */
const char *event_layer_name(enum event_layer layer);

struct rank_events {
    /* startNs, durationNs, and a row of each of the next two tables: operator, detail. In no order. */
    struct table *events;
    /* layer, name, type, class: what events have in common that do the same thing. */
    struct table *operators;
    /* layer, device, lane (a thread or a stream), group, label (an event's own name), shapes, stack. Most may be null.
     */
    struct table *details;
    /* step, startNs, endNs: the chosen steps, each until the next one starts. */
    struct table *steps;
};

/* All optional. */
extern const struct need EVENTS_OF_FRAMEWORK, EVENTS_OF_CANN, EVENTS_OF_TASKS, EVENTS_OF_KERNELS;
#define EVENTS_NEEDS &EVENTS_OF_FRAMEWORK, &EVENTS_OF_CANN, &EVENTS_OF_TASKS, &EVENTS_OF_KERNELS

/* The events that start in one of `steps`; with no steps, all. False, with the error set, if there are none. */
bool rank_events_read(struct mapper *mapper, struct rank_set steps, struct rank_events *self);
