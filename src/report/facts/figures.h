/* The key figures at the top of a report. */
#pragma once

#include "report/stored.h"

/* Name, English, Chinese, Value, Unit, and Share (of the step, or null): at most four. */
struct table *facts_key_figures(struct stored *stored);
