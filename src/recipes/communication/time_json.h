/* cluster_communication.json: by the tuple of a group's ranks, step, operator and rank, what each rank's
 * communication.json says, with a total for each group. */
#pragma once

#include "recipes/recipe.h"

/* From the tables that communication_time_sum read for a text rank. */
void map_time_json(struct mapper *mapper, const struct table *times, const struct table *bands);
void reduce_time_json(struct reducer *reducer);
