/* The join of the devices' tasks with the host's launches. */
#pragma once

#include "profile/raw/task_log.h"

/* Fills `tasks` and `device_marks`, from one log for each device. */
void tasks_join(struct raw_capture *capture, const struct task_log *logs);
