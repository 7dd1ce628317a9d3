/* Where a map's SQL runs: one rank's tables, the ready views, and the parameters of the rank and the step. */
#pragma once

#include "recipes/custom/sandbox.h"
#include "recipes/mapper.h"

/* NULL, with the mapper's error set, if the rank cannot be opened or lacks the chosen step. */
struct sandbox *rank_sandbox_create(struct mapper *mapper);
