/* The ready views: a rank's common tables with their strings in place, the same whatever form its profile has, and
 * limited to the step that --step_id chose. */
#pragma once

#include "recipes/custom/sandbox.h"
#include "recipes/mapper.h"

void views_register(struct sandbox *sandbox, struct mapper *mapper);
/* Adds their columns to `columns`, a table like rank_describe's. With `only_present`, just of the views whose tables
 * it lists. */
void views_describe(struct table *columns, bool only_present);
