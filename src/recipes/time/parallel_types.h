/* The value of --parallel_types: sets of group roles, such as "dp,edp;tp". */
#pragma once

#include "base/table.h"

/* A row for each `role` of each set, in order, with the set's `number` and its `label`, such as "dp+edp". Spaces around
 * a role are ignored. NULL if a role is empty. */
struct table *parallel_types_parse(struct arena *arena, const char *list);
