/* The root causes of each bottleneck, what shows them, and what to do. */
#pragma once

#include "recipes/diagnosis/finding.h"
#include "recipes/inference/scores.h"

enum { MOST_SIGNS = 2 };

struct cause {
    enum bound bound;
    enum phase phase;              /* PHASE_ANY for both */
    const char *signs[MOST_SIGNS]; /* gauges that must all be crossed. With none, it stands in where no other fits */
    enum measure pool;             /* the time that the action can shorten */
    double least, most;            /* the shares of it that it saves */
    struct phrase why;
    struct action action;
};

/* The list ends with one whose action has no name. */
extern const struct cause CAUSES[];
