/* The bottleneck analysis's map: one rank's usage, steps and longest operators. */
#pragma once

#include "recipes/mapper.h"

/* Reads the input "thresholds". Emits "usage" and, where the profile has events, "steps" and "operators". */
bool rank_observe(struct mapper *mapper);
