/* Pipeline stages that are slow as a whole, as when a stage is one node. Its ranks look normal to each other, but the
 * stages run many of the same kernels. */
#pragma once

#include "recipes/diagnosis/cluster/kernels.h"

/* Holds each stage's first reference against that of the median stage. In a step where it is slow, it gets a
 * `stand_in_speed`, and its peers' usual figures become those of a healthy device. Returns whether any was, and the
 * suspects must be chosen again. */
bool stages_find_slow(struct inquiry *inquiry, const struct lineup *lineup, const struct reducer *reducer);
