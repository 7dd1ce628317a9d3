/* The third round's map: how a rank's chain changes when its faults are taken away. */
#pragma once

#include "recipes/recipe.h"

/* Takes "remedies" (REMEDY_COLUMNS and `scenario`) and "rates", and emits the tables that replay.h names. */
bool remedy_map(struct mapper *mapper);
