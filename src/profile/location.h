/* Where one rank's profile lies, and of what kind it is. */
#pragma once

#include <stdint.h>

#include "base/file.h"
#include "base/ranks.h"

/* Which profiler wrote it. Where a folder holds several, the earliest here is analyzed. */
enum layout { LAYOUT_PYTORCH, LAYOUT_MINDSPORE, LAYOUT_MSPROF, LAYOUT_MSMONITOR, LAYOUT_PYPTO };

/* A folder with this file is a run of a PyPTO kernel, which takes the place of a rank: see pypto/runs.h. */
#define BUBBLE_LOG "bubble_analysis.log"

/* How far it has been parsed. */
enum form { FORM_DATABASE, FORM_TEXT, FORM_RAW };

struct location {
    int64_t rank;
    bool has_rank_id; /* if not, `rank` was given out in the order of host and device */
    enum layout layout;
    enum form form;
    const char *path;     /* the rank's folder, or for msmonitor its one file */
    const char *database; /* the main one, for FORM_DATABASE; it may turn out to be missing */
    const char *analysis; /* analysis.db or communication_analyzer.db; NULL if there is none */
    const char *problem;  /* why the folder cannot be used; NULL if it can */
    const char *host_uid; /* these two are looked up only where there is no rank id */
    int64_t device;
    uint64_t size_bytes;     /* a measure of the work, to start the largest first */
    int64_t stamp;           /* when it was captured, as the digits YYYYMMDDhhmmssfff */
    struct rank_set devices; /* those in its database, looked up only to shard by device */

    /* For a rank on the own disk of some nodes, which have looked up who it is. `node_count` is 0 for any other. */
    size_t *nodes;
    size_t node_count;
    int64_t world_size;
};

const char *layout_name(enum layout layout);

/* Whether a folder of this name is a rank's, so that the search need not list it. */
bool location_is_rank_name(const char *name);
/* Whether a folder with these entries is a rank's, whatever its name. */
bool location_is_rank_content(const struct folder_entry *entries, size_t count);
struct location location_of_folder(struct arena *arena, const char *path);
/* False unless it is msmonitor's. */
bool location_of_file(const char *path, struct location *location);
/* The run whose BUBBLE_LOG this is. It has no number yet. */
struct location location_of_run(struct arena *arena, const char *log_path);
