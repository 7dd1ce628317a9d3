/* communication_group.json: the groups of a text profile. */
#pragma once

#include "recipes/recipe.h"

/* From the results of communication_group_map, which are NULL if nothing communicated. */
void reduce_group_json(struct reducer *reducer, const struct table *mapping, const struct table *members);
