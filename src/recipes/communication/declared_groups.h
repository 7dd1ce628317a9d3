/* The communication groups that the framework declared in its metadata (parallel_group_info). */
#pragma once

#include "recipes/recipe.h"

/* A round that calls this lists METADATA among its needs. */
bool map_declared_groups(struct mapper *mapper);
/* One row for each member: group_name (the hash, as the CommAnalyzer tables have it), group_id, pg_name, member (its
 * number within the group) and rank. A group that lists no ranks has one row with these two null. */
struct table *reduce_declared_groups(struct reducer *reducer);
