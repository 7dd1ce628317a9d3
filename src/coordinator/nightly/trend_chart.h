/* One figure over a job's runs, as inline SVG. */
#pragma once

#include "base/buffer.h"
#include "coordinator/nightly/figures.h"

/* `figures` has an item for each run, and both are oldest first. Adds nothing if no run has the figure. */
void trend_chart_add(struct buffer *page, struct past_runs runs, const struct key_figures *figures,
                     enum figure_id figure);
