/* The flags that every analysis takes, and what they come to. */
#pragma once

#include "cli/mode_choice.h"

/* What to analyze; what this machine may use. */
extern const struct flag ANALYSIS_FLAGS[], RESOURCE_FLAGS[];

struct plan {
    const char *profiling_path;
    const char *output_path; /* NULL for the profiles' own folder */
    struct mode_choice choice;
    const struct rank_set *rank_list; /* NULL for every rank */
    int64_t step_id;
    unsigned exports;
    struct resources resources;
};

/* From RESOURCE_FLAGS. */
struct resources resources_from_flags(const struct settings *flags);
/* From both lists, and the modes' flags. */
bool plan_from_flags(const struct invocation *invocation, struct plan *plan, struct error *error);
