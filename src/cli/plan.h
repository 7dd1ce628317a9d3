/* The flags that every analysis takes, and what they come to. */
#pragma once

#include "cli/mode_choice.h"

/* What to analyze; what this machine may use; where partials are kept for later runs. */
extern const struct flag ANALYSIS_FLAGS[], RESOURCE_FLAGS[], CACHE_FLAGS[];
/* The first of those for `report`, which chooses its own modes and needs the database. */
extern const struct flag REPORTED_ANALYSIS_FLAGS[];

struct plan {
    const char *profiling_path;
    const char *output_path; /* NULL for the profiles' own folder */
    struct mode_choice choice;
    /* If not empty, these take its place where the folder holds only a PyPTO kernel's runs, or a server's instances. */
    struct mode_choice for_runs, for_instances;
    const struct rank_set *rank_list; /* NULL for every rank */
    int64_t step_id;
    unsigned exports;
    bool shards_by_device;
    const char *recipe_path; /* where another process finds the chosen shared objects; NULL for the default */
    struct resources resources;
    const struct report_request *report; /* the documents to make from the results; NULL for none */
};

/* From RESOURCE_FLAGS. */
struct resources resources_from_flags(const struct settings *flags);
/* From CACHE_FLAGS. */
void cache_from_flags(const struct invocation *invocation, struct resources *resources);
/* From --rank_list. `*set` is NULL for every rank. */
bool rank_list_from_flags(const struct invocation *invocation, const struct rank_set **set, struct error *error);
/* From all three lists, and the modes' flags. */
bool plan_from_flags(const struct invocation *invocation, struct plan *plan, struct error *error);
