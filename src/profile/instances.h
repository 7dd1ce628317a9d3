/* Serving runs prefill and decode as separate instances, each with ranks from 0. Some modes want them side by side. */
#pragma once

#include "profile/capture.h"

/* If the best capture's folder is named after a phase, and a sibling's after the other, all such siblings become one
 * capture. Each instance's ranks are numbered on from the one before, prefill first, and a note says how. */
void captures_join_instances(struct arena *arena, struct captures *captures);
