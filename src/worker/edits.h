/* Carrying out what a map asked to have written to its rank: see recipes/edit.h. */
#pragma once

#include "recipes/edit.h"

/* True at once if it asked for nothing. A failure is set in the mapper's error. */
bool edits_apply(struct mapper *mapper);
