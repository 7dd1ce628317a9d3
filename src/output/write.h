/* Writing a run's results and record into cluster_analysis_output, whole or not at all. */
#pragma once

#include "output/outcome.h"

#define RESULTS_DATABASE "cluster_analysis.db"

/* What was written for one mode. File names are relative to the results folder. */
struct written {
    const char **tables, **files;
    size_t table_count, file_count;
};

/* Replaces the earlier results of the modes that have new ones. Gives one entry for each mode; NULL on failure. */
struct written *outcome_write(struct arena *arena, const struct outcome *outcome, size_t threads, struct error *error);
