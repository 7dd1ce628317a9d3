/* Sorting the profiles that a search found into captures: sets of ranks that were recorded together.
 *
 * Folders whose rank ids do not clash are one capture (a folder for each node). Where they clash, they are separate
 * ones (STEP/ROLE, or prefill and decode), except that NODE/STEP folders are joined by the name of the step. */
#pragma once

#include "base/ranks.h"
#include "profile/search.h"

struct capture {
    const char *name;       /* its folder below the root: "" for the root, with * where it spans folders */
    struct location *ranks; /* ascending, each rank once */
    size_t rank_count;
    struct location *strays; /* unusable folders that do not even tell their rank */
    size_t stray_count;
    int64_t stamp;          /* of its newest rank */
    int64_t world_size;     /* 0 if unknown */
    struct rank_set absent; /* ranks of the job that have no profile */
    const char **notes;     /* for the user: ranks profiled twice, ranks that are absent */
    size_t note_count;
};

struct captures {
    struct capture *items; /* best first: the newest of the whole ones */
    size_t count;
};

/* Fails, saying what was found and what was expected, if there is no rank at all. Adds to the search's notes. */
bool captures_find(struct arena *arena, struct search *search, const char *scratch_folder, struct captures *captures,
                   struct error *error);

struct rank_set capture_ranks(struct arena *arena, const struct capture *capture);
