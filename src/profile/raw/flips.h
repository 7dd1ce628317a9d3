/* Task ids have 16 bits. When a stream runs out of them, host and device each write a flip record; the number of flips
 * before a task is its batch, and makes its key unique. */
#pragma once

#include "profile/raw/model.h"

/* How both sides' lists of tasks, and flips, start. */
struct stamped_task {
    uint64_t time;
    task_key key;
    uint16_t device;
};

/* A flip's key has the task id of the flip itself, or 0 where no task can have got ahead of it. */
struct flips {
    struct stamped_task *items;
    size_t count;
};

void flips_add(struct arena *arena, struct flips *flips, struct stamped_task flip, uint16_t number);
/* Sets the batches of `count` tasks of `task_size` bytes, which are in order of time. */
void flips_apply(struct arena *arena, struct flips *flips, void *tasks, size_t count, size_t task_size);
