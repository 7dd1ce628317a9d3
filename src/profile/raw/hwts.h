/* The records of the 910 and 310P: of HWTS, their task scheduler, and of their one kind of AI Core. */
#pragma once

#include "profile/raw/task_log.h"

/* Each is false for a record that is not the start or the end of a task. */
bool hwts_decode_task(const struct raw_setup *setup, const uint8_t *record, struct logged_task *task);
/* The 910's tasks on the AI CPU bypass HWTS, and are in ts_track.data. */
bool hwts_decode_ai_cpu_task(const uint8_t *record, struct logged_task *task);

/* As counters_read. */
bool hwts_counters_read(struct arena *arena, struct raw_capture *capture, size_t device, struct reading *reading,
                        struct error *error);
