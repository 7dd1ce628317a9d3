/* A PyPTO run's folder as tables: BUBBLE_CORES and BUBBLE_TASKS (see bubble_log.h), and the two below. */
#pragma once

#include "profile/location.h"
#include "profile/source.h"

/* BUBBLE_NOTE has one row. BUBBLE_FILES has one for each data file that a run leaves. */
#define BUBBLE_NOTE_COLUMNS "change:text, accuracy:text"
#define BUBBLE_FILE_COLUMNS "name:text, isPresent"

struct source *pypto_source_open(struct reading *reading, const struct location *location, struct error *error);
