/* All that a run produced, for the writers and the terminal. */
#pragma once

#include "recipes/recipe.h"

/* What became of one rank in one mode. */
struct rank_outcome {
    int64_t rank; /* NULL_INT for a folder that does not tell its rank */
    enum rank_status status;
    const char *reason; /* NULL when it is RANK_OK */
    const char *path;   /* NULL when there is none */
};

struct mode_outcome {
    const struct recipe *recipe;
    const struct settings *flags;
    const struct error *failure; /* NULL if the mode has results */
    bool is_skipped;             /* it failed for lack of data, and was wanted only if the data allowed it */
    struct results results;
    struct rank_outcome *ranks; /* ascending: every rank that the mode was to read */
    size_t rank_count, left_out_count;
};

struct outcome {
    const struct job *job;
    const struct capture *capture;
    const char *command; /* as a shell would take it */
    int64_t started_at;  /* seconds since 1970 */
    struct mode_outcome *modes;
    size_t mode_count;
    const char **notes; /* those of no one mode */
    size_t note_count;
};

/* "ok", "lacking" or "failed". */
static inline const char *rank_status_name(enum rank_status status)
{
    return status == RANK_OK ? "ok" : status == RANK_FAILED ? "failed" : "lacking";
}

/* "complete", "partial", "skipped" or "failed". */
static inline const char *mode_status_name(const struct mode_outcome *mode)
{
    return mode->is_skipped ? "skipped" : mode->failure ? "failed" : mode->left_out_count ? "partial" : "complete";
}

/* Whether nothing that was asked for was left out. */
static inline bool outcome_is_whole(const struct outcome *outcome)
{
    for (size_t i = 0; i < outcome->mode_count; i++)
        if (!outcome->modes[i].is_skipped && (outcome->modes[i].failure || outcome->modes[i].left_out_count))
            return false;
    return true;
}
