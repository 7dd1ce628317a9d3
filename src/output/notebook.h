/* stats.ipynb: a Jupyter notebook that shows and plots a mode's CSV files, with pandas and plotly alone. */
#pragma once

#include "output/outcome.h"

const char *notebook_text(struct arena *arena, const struct mode_outcome *mode);
