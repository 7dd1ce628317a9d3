/* One mode's way through its rounds: which ranks it wants, what became of them, and its reduces. */
#pragma once

#include "coordinator/wave.h"
#include "output/outcome.h"

/* A mode to run. */
struct mode_request {
    const struct recipe *recipe;
    struct settings flags;
    bool if_supported; /* lacking data for it on every rank is no fault */
};

/* False if the mode's side input was not given: wrong usage, unless the mode is wanted only `if_supported`. */
bool mode_request_check(const struct mode_request *request, struct error *error);

/* What all the modes of a run share. */
struct run_context {
    const struct job *job;
    const struct capture *capture;
    const struct rank_set *rank_list; /* NULL for every rank */
    struct resources resources;
    struct store *store;
};

struct mode_run;

struct mode_run *mode_run_create(struct arena *arena, const struct mode_request *request,
                                 const struct run_context *context);
/* Lets its reduces read the other's results, and holds them back until those are there. */
void mode_run_depend(struct mode_run *mode, const struct mode_run *on);

/* Runs the rounds that have no map, as far as it can. Then, if a map is next and may start in this wave, describes it
 * in `task` and returns true. Call it on the modes in the order of their dependencies. */
bool mode_run_prepare(struct mode_run *mode, struct task *task);
/* Whether that map is to run on the capture's rank at this place. */
bool mode_run_wants(const struct mode_run *mode, size_t place);
/* Takes the map's answers, which for the rank at `place` are at `answers[place * stride]`, and reduces them. */
void mode_run_reduce(struct mode_run *mode, const struct answer *answers, size_t stride);

struct mode_outcome mode_run_outcome(struct mode_run *mode);
