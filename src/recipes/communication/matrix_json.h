/* cluster_communication_matrix.json: the links, by the tuple of a group's ranks, step and operator. */
#pragma once

#include "recipes/recipe.h"

/* `merged` is from links_merge, and `seen` has the type, group_name and rank_id of each rank that reported links. */
void reduce_matrix_json(struct reducer *reducer, const struct table *merged, const struct table *seen);
