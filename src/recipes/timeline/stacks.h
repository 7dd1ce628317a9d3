/* The Python call stacks of framework operators, and of what they launched. */
#pragma once

#include "recipes/recipe.h"

/* Adds `stack` to `operators`, which has startNs, endNs, name, lane, chain and link: its innermost frames, one a line.
 * An operator without a stack gets that of the operator around it. Returns `connectionId` and `stack` for the launches;
 * NULL if a table is damaged. */
struct table *stacks_add(struct mapper *mapper, struct table *operators);
