/* What the framework says of a rank's communication groups: each one's part in the parallelism, and its members. */
#pragma once

#include "recipes/recipe.h"

/* Optional. */
extern const struct need GROUP_ROLES;

/* From the JSON of `parallel_group_info`, in its order: the texts `GroupName`, `role` ("tp") and `members` ("0,1"), the
 * `size`, and this rank's `place` in the group. What an entry lacks is null. NULL if it is not a JSON object. */
struct table *group_roles_parse(struct arena *arena, const char *json, size_t size);
/* The rank's; empty where it has none. NULL, with the error set, if the table is damaged. */
struct table *group_roles_read(struct mapper *mapper);
