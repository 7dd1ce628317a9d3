/* The AI Core's performance counters for each task. */
#pragma once

#include "profile/raw/model.h"

/* Fills one device's `counters`, and its tasks' references to them. Devices can be read side by side. */
bool counters_read(struct arena *arena, struct raw_capture *capture, size_t device, struct reading *reading,
                   struct error *error);
