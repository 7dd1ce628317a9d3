/* Faults that have one cause, joined into a case: each becomes one replay and one finding. */
#pragma once

#include "recipes/diagnosis/cluster/fault.h"
#include "recipes/diagnosis/cluster/replay.h"

enum extent {
    EXTENT_ONE,     /* a rank, or a link in one or both directions */
    EXTENT_NODE,    /* most ranks of one host */
    EXTENT_ROTATES, /* other ranks in other steps */
    EXTENT_HUB,     /* several links of one rank */
    EXTENT_MANY
};

struct fault_case {
    enum extent extent;
    size_t hub;
    struct fault **faults; /* the worst first */
    size_t fault_count;
    double excess_ns;
    struct scenario scenario;
    double saving_ns;
};

struct cases {
    struct fault_case *items;
    size_t count;
};

struct cases cases_join(struct inquiry *inquiry);
/* Sets up each case's scenario, and returns what remedy_map takes. */
struct table *cases_plan(const struct inquiry *inquiry, struct cases cases);
