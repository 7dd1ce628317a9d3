/* The hash by which HCCL's operator names refer to a communication group. */
#pragma once

#include "profile/group_hash.h"

/* The last three of the hash's decimal digits: the 576 in hcom_allReduce__576_0_1. Groups of a large job share these.
 */
const struct text *group_id(struct arena *arena, const struct text *name);
