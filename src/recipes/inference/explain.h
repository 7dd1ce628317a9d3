/* One bottleneck as a finding: its evidence, its root causes, and their actions with their gains. */
#pragma once

#include "recipes/diagnosis/finding.h"
#include "recipes/inference/scores.h"

/* One rank in one scope. */
struct standing {
    int64_t rank;
    enum phase scope;
    struct usage usage;
    struct score scores[BOUNDS];
};

struct phrase bound_label(enum bound bound);
/* The figures are those of `row`, which is one of `ranks`. */
struct finding *bottleneck_explain(struct findings *findings, enum bound bound, const struct standing *row,
                                   struct rank_set ranks);
