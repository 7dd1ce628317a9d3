/* Every capture that a job's path or glob leads to, oldest first. */
#pragma once

#include "profile/location.h"

struct find {
    const char *folder;              /* or archive; it has a * where the capture spans folders */
    const struct location *profiles; /* its ranks; for an archive, the archives */
    size_t count;
    bool shares_folder;              /* with other captures, so that -d cannot name it */
    const char *night, *captured_at; /* "2026-01-31", "2026-01-31 02:00:00": on the clock of the profiled hosts */
};

struct finds {
    struct find *items;
    size_t count;
    const char **problems; /* folders that could not be searched */
    size_t problem_count;
};

/* A relative pattern starts from the working directory. */
struct finds finds_list(struct arena *arena, const char *pattern);

/* What a profile is known by from night to night. */
const char *profile_anchor(struct arena *arena, const struct location *profile);

struct find_state {
    const char *fingerprint; /* of its files' names, sizes and times */
    double quiet_s;          /* from now to the nearest of those times, which may lie ahead */
};
struct find_state find_examine(struct arena *arena, const struct find *find);
