/* A suspect's kernels beside those of healthy ranks. */
#pragma once

#include "recipes/diagnosis/cluster/kernels.h"

#define EVERY_STAGE SIZE_MAX

/* The kernels of a stage's references, in the steps where they are not suspects themselves, or are stand-ins. */
struct reference {
    struct table *by_shape, *by_name, *by_step;
};

struct reference reference_of_stage(struct arena *arena, const struct cluster *cluster, const struct lineup *lineup,
                                    const struct reducer *reducer, size_t stage);

/* A row for each `step` and `name`, with these reals, all in ns:
 *   own         the suspect's time
 *   matched     its time in kernels whose duration follows from shapes that the references have too
 *   expected    the references' time for those
 *   shaped      the part of `matched` whose shapes were recorded
 *   usual       a reference's time under this name
 *   usualStep   a reference's time in the whole step; null if there is no reference for it */
struct table *comparison_make(struct arena *arena, const struct table *kernels, const struct reference *reference);

/* These take any of its rows. */
double comparison_sum(const struct table *comparison, const char *column);
/* How many times as long the matched kernels took; NaN if they are too little of the time to tell. */
double comparison_speed(const struct table *comparison);
bool comparison_has_shapes(const struct table *comparison);
