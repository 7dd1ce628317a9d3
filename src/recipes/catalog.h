/* The modes that there are. */
#pragma once

#include "recipes/recipe.h"

/* The name that stands for every built-in mode which only reads the ranks. */
#define EVERYTHING "everything"

struct catalog {
    const struct recipe **recipes;
    size_t count;
};

struct catalog catalog_built_in(struct arena *arena);
/* NULL, with a usage error that suggests the nearest name, if there is no such mode. */
const struct recipe *catalog_find(struct arena *arena, const struct catalog *catalog, const char *name,
                                  struct error *error);
