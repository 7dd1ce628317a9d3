/* The hash by which HCCL's operator names, and the communication results, refer to a group. */
#pragma once

#include "base/text.h"

/* The whole 64-bit hash of the group's name, taken over its code points. */
uint64_t group_hash(const struct text *name);
