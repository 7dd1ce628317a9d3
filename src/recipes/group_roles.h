/* What the framework says of a rank's communication groups: each one's part in the parallelism, and its members. */
#pragma once

#include "recipes/recipe.h"

/* Optional. A round that calls group_roles_read lists it. */
extern const struct need GROUP_ROLES;

/* From the JSON of `parallel_group_info`, in its order: the texts `GroupName`, `role` ("tp") and `ranks` (the list of
 * members as it was written), which are empty where an entry lacks them, and this rank's `place` in the group, or null.
 * NULL, with the error set, if it is not a JSON object. */
struct table *group_roles_parse(struct arena *arena, const struct text *json, struct error *error);
/* The same, but JSON that is NULL, or malformed, gives no rows; the latter with a note. */
struct table *group_roles_of(struct mapper *mapper, const struct text *json);
/* The rank's own. NULL, with the error set, if its META_DATA is damaged. */
struct table *group_roles_read(struct mapper *mapper);

/* The ranks in a cell of `ranks`, in their order, as the column `rank`. */
struct table *group_roles_members(struct arena *arena, const struct text *ranks);
