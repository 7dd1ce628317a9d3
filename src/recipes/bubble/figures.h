/* What one run's cores come to: utilization, bubble rate, balance, and their stars. Shares are from 0 to 1. */
#pragma once

#include "base/table.h"

enum core_group { ALL_CORES, CUBE_CORES, VECTOR_CORES }; /* the rows of the statistics */

/* Adds AicoreUs, Utilization and BubbleRate. They are null for a core that is not rated, and the shares also for one
 * that has no time to divide by. */
void cores_add_figures(struct table *cores);
/* ALL_CORES are those that are rated. */
struct table *cores_of_group(struct arena *arena, const struct table *cores, enum core_group group);
struct table *cores_statistics(struct arena *arena, const struct table *cores);
/* One row: the figures that runs are compared by, and their ratings. */
struct table *statistics_rate(struct arena *arena, const struct table *statistics);
/* Whose balance is rated: the cube cores', unless none of them has a task. */
enum core_group statistics_balanced_group(const struct table *statistics);
