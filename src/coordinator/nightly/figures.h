/* The key figures that the history keeps of each run. Times are those of a mean step on a mean rank. */
#pragma once

#include "coordinator/nightly/history.h"

enum figure_id {
    FIGURE_STEP,
    FIGURE_COMPUTE,
    FIGURE_EXPOSED,
    FIGURE_IDLE,
    FIGURE_WAITING,
    FIGURE_BANDWIDTH,
    FIGURE_FINDINGS,
    FIGURE_RANKS,
    KEY_FIGURE_COUNT
};

struct key_figure {
    const char *name;
    enum unit unit;
    struct phrase label;
    const char *source;       /* its name in DiagnoseFigures; NULL if it is worked out from other tables */
    const char *gauge, *help; /* for Prometheus, which wants seconds and bytes */
};
extern const struct key_figure KEY_FIGURES[KEY_FIGURE_COUNT];

/* NaN for each that the run lacks. */
struct key_figures {
    double of[KEY_FIGURE_COUNT];
};
struct key_figures key_figures_of(struct arena *arena, struct sql *history, int64_t run_id);

/* Copies a run's figures, parts, ranks, findings and layout from the database of its results, inside the caller's
 * transaction. Results without the tables of diagnose give none. Fails if they cannot be read. */
bool key_figures_record(struct arena *arena, struct sql *history, int64_t run_id, const char *results_path,
                        struct error *error);
