/* The installed header, after our own declarations of the same things. A change to one of those that would break
 * shared objects therefore breaks the build. */
#pragma once

#include "base/aggregate.h"
#include "base/describe.h"
#include "base/join.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/recipe.h"

/* Macros for built-in modes, and functions for shared objects. */
#undef map_note
#undef map_lacks
#undef reduce_lacks

#define MSPROF_CLUSTER_HAS_ENUMS
#include <msprof-cluster/recipe.h>

_Static_assert(STEP_IGNORED == 0 && STEP_STARTS_IN == 1 && STEP_LIES_IN == 2, "these numbers are part of the ABI");
_Static_assert(JOIN_INNER == 0 && JOIN_LEFT == 1 && JOIN_SEMI == 2 && JOIN_ANTI == 3, "these too");
