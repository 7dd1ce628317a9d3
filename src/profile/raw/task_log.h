/* What a device logged: when each task began and ended, and the scheduler's flips, mstx marks and step trace. */
#pragma once

#include "profile/raw/iterations.h"

struct logged_task {
    uint64_t begin; /* in the device's counts */
    task_key key;
    uint16_t device; /* unused, as a log is of one device */
    uint8_t type;
    bool is_subtask, is_end;
    uint64_t end;
};

struct task_log {
    ROWS_OF(struct logged_task, tasks); /* by start */
    ROWS_OF(struct device_mark, marks);
    ROWS_OF(struct trace_point, points);
};

/* Reads only the capture's setup, and so can run beside the other readers. */
bool task_log_read(struct arena *arena, const struct raw_capture *capture, size_t device, struct reading *reading,
                   struct task_log *log, struct error *error);
/* Moves the points that are of mstx to `marks`. */
void task_log_take_marks(struct arena *arena, const struct raw_setup *setup, size_t device, struct task_log *log);
