/* A profile that is only some files, taken out of their rank's folder: each is known by its content. */
#pragma once

#include "profile/search.h"
#include "profile/text/files.h"

#define LOOSE_FILES                                                                                 \
    "trace_view.json, kernel_details.csv, op_summary.csv, op_statistic.csv, operator_details.csv, " \
    "api_statistic.csv, step_trace_time.csv or communication.json"

/* Adds the folder, or the one file, to the search as a rank, if it holds a profile. */
void loose_search(struct arena *arena, const char *path, struct search *search);
bool location_is_loose(struct arena *arena, const struct location *location);
/* Of several files of one kind, the first by name is used, and a second list of kernels checks the first. */
void loose_files_find(struct arena *arena, const char *path, struct text_files *files, struct search *noted);
