/* Walking a folder for rank profiles: level by level, in parallel, through links, and never into a rank. */
#pragma once

#include "profile/location.h"

#define RESULTS_FOLDER "cluster_analysis_output"

struct search {
    const char *root;           /* absolute, with no links */
    struct location *locations; /* in no set order, and perhaps of several captures */
    size_t count;
    struct location *runs; /* of PyPTO kernels: see profile/pypto/runs.h */
    size_t run_count;
    size_t folder_count, file_count; /* of what else was seen, for saying what was found instead */
    const char *example;
    const char **notes;
    size_t note_count;
    const char **archives; /* seen, and not opened: see profile/archives.h */
    size_t archive_count;
    const char *archive_facts;  /* the path, size and time of each that was unpacked */
    const char *archive_folder; /* where the archives lie, if `root` is only their copy in the scratch folder */
};

/* `path` may be a folder of any depth above the ranks, one rank's folder or its output folder, or its database. */
bool search_profiles(struct arena *arena, const char *path, size_t threads, struct search *search, struct error *error);
