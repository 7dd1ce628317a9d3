/* The part of a summary's short answer that says which ranks differ from the rest. */
#pragma once

#include "recipes/reducer.h"

/* Adds up `value` for each `rank` of the table, and names the ranks whose total is far from the median. `what` is such
 * as "time in collectives". Returns whether any lies below it. */
bool say_standouts(struct reducer *reducer, const struct table *table, const char *rank, const char *value,
                   const char *what);
/* The few rows with the greatest `value`, with `columns` and their share of the total. */
void say_costliest(struct reducer *reducer, const struct table *table, const char *columns, const char *value,
                   const char *title);
