/* A run beside its baseline: whether it regressed, by how much, and what explains it. docs/nightly.md has the method.
 */
#pragma once

#include "coordinator/nightly/figures.h"

struct comparison {
    const struct past_run *run;
    struct past_runs baseline;               /* none if there is nothing to compare with */
    const char *verdict;                     /* as in struct past_run */
    struct key_figures before, after, noise; /* the noise is a share of `before` */
    bool has_regressed[KEY_FIGURE_COUNT];
    /* `Kind` (operator, link, compute or idle), `Name` (for the last two, the rank), `BeforeNs`, `AfterNs`, `ChangeNs`
     * and `Explains`, greatest growth first. NULL if they were not worked out. */
    const struct table *parts;
    struct phrase text;
};

/* Against the job's pinned run, or the median of its recent ones. The run must have a layout. */
struct comparison comparison_with_baseline(struct arena *arena, struct sql *history, const struct nightly_job *job,
                                           const struct past_run *run);
/* Against one run, which may be another job's. The parts are always worked out. */
struct comparison comparison_of_two(struct arena *arena, struct sql *history, const struct table *thresholds,
                                    const struct past_run *earlier, const struct past_run *run);

/* Whether no size that both name differs. */
bool layouts_agree(struct arena *arena, const char *first, const char *second);

static inline double comparison_change(const struct comparison *comparison, enum figure_id figure)
{
    return comparison->after.of[figure] / comparison->before.of[figure] - 1;
}

/* In explanation.c. Fills in `parts`, and returns the sentences that name those which explain a regression. */
struct phrase comparison_explain(struct arena *arena, struct sql *history, struct comparison *comparison);
