/* The work of `msprof-cluster collect`, as a recipe: its map copies a rank's folder into the job's results folder. */
#pragma once

#include "recipes/recipe.h"

extern const struct recipe collect_recipe;
