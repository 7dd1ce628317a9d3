/* What one rank's device and host did, in the terms that the bottleneck analysis measures. */
#pragma once

#include "recipes/diagnosis/op_class.h"
#include "recipes/inference/phase.h"
#include "recipes/timed_events.h"

enum direction { DIRECTION_OTHER, HOST_TO_DEVICE, DEVICE_TO_HOST };

struct device_work {
    /* Kernels, collectives and copies, by their start: startNs, endNs, connectionId, kernelId (a kernel's
     * globalTaskId), name, kind (the type, or else the name), class, direction, graph (its id, or null), bytes, flops,
     * and isCounted, which is 0 for an event that only shows another from a second side. The bottleneck analysis adds
     * launchNs and the pipes' ratios. */
    struct table *events;
    struct table *tasks; /* the others, such as waits: startNs, endNs, streamId, taskType */
    struct interval span;
};

struct host_work {
    bool is_recorded, has_calls;
    struct intervals active;  /* in an operator or a CANN call */
    struct intervals waits;   /* for the device */
    struct intervals copies;  /* that block the caller */
    struct table *dispatches; /* the framework's operators: startNs */
    struct table *syncs;      /* startNs, endNs */
    struct table *replays;    /* launches of a graph: startNs */
    struct table *markers;    /* ranges that name a phase, by their start: startNs, endNs, phase */
    double api_ns;            /* the sum of the CANN calls, nested ones too, as api_statistic.csv has it */
};

/* All optional. */
extern const struct need WORK_TASKS, WORK_KERNELS, WORK_EXPANDED, WORK_TRANSFERS, WORK_COLLECTIVES, WORK_COPIES,
    WORK_COUNTERS, HOST_OPERATORS, HOST_CALLS, HOST_MARKS;

#define DEVICE_WORK_NEEDS &WORK_TASKS, &WORK_KERNELS, &WORK_EXPANDED, &WORK_TRANSFERS, &WORK_COLLECTIVES, &WORK_COPIES

/* False if a table is damaged. There may be no events. */
bool device_work_read(struct mapper *mapper, struct device_work *work);
bool host_work_read(struct mapper *mapper, struct interval span, struct host_work *host);

/* The time covered by the rows whose integer `column` has this value. */
struct intervals intervals_where(struct arena *arena, const struct table *events, const char *column, int64_t value);
/* Adds mac, mte2 and vector, from WORK_COUNTERS. */
bool pipe_ratios_add(struct mapper *mapper, struct table *events);
/* The time in which a graph was replaying, as far as the profile shows it. `busy` is that of all events. */
struct intervals graph_replays(struct arena *arena, const struct device_work *work, const struct host_work *host,
                               struct intervals busy, const int64_t *step_starts_ns, size_t step_count);
