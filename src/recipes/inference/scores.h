/* Four bottlenecks, each scored from 0 to 100 by the strength of its evidence. */
#pragma once

#include "recipes/diagnosis/thresholds.h"
#include "recipes/inference/usage.h"

enum bound { BOUND_HOST, BOUND_COMPUTE, BOUND_COMMUNICATION, BOUND_COPY, BOUNDS };

/* What a threshold is compared with: one measure, or one over another. */
struct gauge {
    const char *threshold;
    enum measure measure, over;
    const char *source;
    double full; /* where its weight counts in full; 0 for twice the threshold */
};

/* By its threshold's name after "bottleneck.". */
const struct gauge *gauge_named(const char *name);
double gauge_read(const struct gauge *gauge, const struct usage *usage);
bool gauge_is_crossed(const struct table *thresholds, const char *name, const struct usage *usage);

enum { MOST_GATES = 2, MOST_TERMS = 4, MOST_CHOICES = 4 };

struct scoring {
    const char *name;
    enum measure cost;
    const char *gates[MOST_GATES]; /* the score is 0 unless all are crossed */
    /* Of a term's choices, the one that gives the most counts. */
    struct choice {
        const char *gauge;
        double weight;
        bool is_flat; /* crossing earns the whole weight */
        const char *detail;
    } terms[MOST_TERMS][MOST_CHOICES];
};
extern const struct scoring SCORINGS[BOUNDS];

struct score {
    double value;       /* NaN if a gate cannot be read */
    const char *detail; /* such as "memory_bound"; may be NULL */
};
struct score score_of(const struct table *thresholds, enum bound bound, const struct usage *usage);
bool score_is_bottleneck(const struct table *thresholds, struct score score);
