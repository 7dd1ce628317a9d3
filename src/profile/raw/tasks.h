/* The join of the devices' tasks with the host's launches, which fills `tasks` and `device_marks`. */
#pragma once

#include "profile/raw/task_log.h"

struct task_join;

/* Makes room for the tasks of one log for each device, and names their types. */
struct task_join *tasks_place(struct raw_capture *capture, const struct task_log *logs);
/* Devices can be joined side by side. */
void tasks_join_device(struct task_join *join, size_t device, struct reading *reading);
/* Closes the gaps between the devices' tasks, and numbers those that the host did not record. */
void tasks_gather(struct task_join *join);
