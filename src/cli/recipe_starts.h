/* What `recipe new` writes: a small recipe that works as it is. */
#pragma once

#include "base/arena.h"

const char *recipe_start(struct arena *arena, const char *name, bool is_c);
