/* What if: playing the captured steps again with something made faster, to see how much sooner they end.
 *
 * A replay keeps how far ahead of the real run each rank is, not times, so it needs no common clock. A meeting ends
 * sooner by the least of its members' waits plus leads. */
#pragma once

#include "recipes/diagnosis/cluster/order.h"

struct scenario {
    /* Any of these. The members in `edited` have tables from remedy_map under `number`. */
    size_t number;
    const int64_t *edited;
    size_t edited_count;
    const double *compute_cut; /* for each member, the share of its computing that goes; below 0 it grows */
    bool evens_all_to_alls;    /* those of the edited members move the mean of what their members moved */
    bool has_absent_on_time;

    double *base_ns; /* for each member: its lead, less its `blocked_ns` */
};

/* Plays each of the scenarios, several at once. `remedies` is the reducer of the round that ran remedy_map. */
void replay_window(struct cluster *cluster, const struct reducer *remedies, const struct window *window,
                   struct order order, struct scenario *const *scenarios, size_t count);
/* After the last window: the mean over the members of their lead for each step. */
double replay_saving_ns(const struct cluster *cluster, const struct reducer *remedies, const struct scenario *scenario);

/* The names of a scenario's two tables: a row for each operator, and one row with the total. */
const char *replay_edits_name(struct arena *arena, size_t number);
const char *replay_total_name(struct arena *arena, size_t number);
