/* The hash by which HCCL's operator names refer to a communication group. */
#pragma once

#include "base/text.h"

/* The whole 64-bit hash of the group's name, taken over its code points. */
uint64_t group_hash(const struct text *name);
/* The last three of its decimal digits: the 576 in hcom_allReduce__576_0_1. Groups of a large job share these. */
const struct text *group_id(struct arena *arena, const struct text *name);
