/* The events of an Ascend profiler's trace, sorted into tables by the process that they belong to. */
#pragma once

#include "base/table.h"
#include "profile/reading.h"

/* For the `flows` table. */
enum flow_kind { FLOW_LAUNCH, FLOW_BACKWARD, FLOW_MSTX };

struct timeline {
    struct table *framework;   /* pid, tid, globalTid, startNs, endNs, name, type, queueId */
    struct table *calls;       /* as CANN_API */
    struct table *marks;       /* pid, tid, globalTid, startNs, endNs, message, eventType, domainId */
    struct table *tasks;       /* pid, tid, startNs, endNs, name, taskType, and the ids of TASK */
    struct table *copies;      /* as MEMCPY_INFO, where globalTaskId is the row in `tasks` */
    struct table *operators;   /* pid, tid, and the columns of COMMUNICATION_OP that an event has */
    struct table *transfers;   /* pid, tid, startNs, endNs, streamId, taskId, and those of COMMUNICATION_TASK_INFO */
    struct table *flows;       /* pid, tid, startNs, kind, id, isStart */
    struct table *frequencies; /* as AICORE_FREQ */
    struct table *threads;     /* pid, tid, name */
};

/* One pass over the slices of a trace; two if a late process name shows that events were taken for something else. */
bool timeline_read(struct reading *reading, const char *const *paths, size_t count, struct timeline *timeline,
                   struct error *error);

/* msprof packs the device into the low bits of a pid, and the host's pid above ten bits. */
static inline int64_t timeline_device_of(int64_t pid)
{
    return pid == NULL_INT ? NULL_INT : pid & 31;
}
