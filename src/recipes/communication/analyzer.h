/* Reading the tables that the profiler's own analysis left for a rank: CommAnalyzerTime, -Bandwidth and -Matrix.
 * Their times are in milliseconds and their sizes in megabytes. */
#pragma once

#include "recipes/recipe.h"

/* The columns that analyzer_read works on; each of its needs starts with them. */
#define ANALYZER_KEYS "step:text?, type:text?, hccl_op_name:text, group_name:text"
/* The operator name of the rows that add up a group's step. */
#define TOTAL_NAME "Total Op Info"
/* A step is "step5" in these tables, and this alone where the capture marks none. */
#define STEP_PREFIX "step"

/* Whether the peer would take the rank for text. With analysis.db beside the text files, it does not. */
static inline bool is_text_only(const struct location *location)
{
    return location->form == FORM_TEXT && !location->analysis;
}

/* A copy of a rank without its large database is enough for these modes. */
static inline bool is_analysis_only(const struct location *location)
{
    return location->form == FORM_DATABASE && location->analysis && !path_exists(location->database);
}

/* Whether all the ranks that were mapped are text only, which is when the peer's text results are written. */
bool all_text_only(const struct reducer *reducer);

/* As map_read, but only the rows of --step_id, and with no nulls among the keys: every row names its step as the step
 * times do, and its `type` is "p2p" or "collective". */
struct table *analyzer_read(struct mapper *mapper, const struct need *need);
/* The rows whose `step` is the one that --step_id chose, with `prefix` before its number. NULL, with a usage error
 * that lists the steps, if there are none. */
struct table *rows_of_named_step(struct mapper *mapper, const struct table *table, const char *prefix);

extern const struct need METADATA;
/* The rank's value of this name in META_DATA, or NULL. False if the table is damaged. */
bool metadata_read(struct mapper *mapper, const char *name, const struct text **value);
