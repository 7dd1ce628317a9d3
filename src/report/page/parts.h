/* The parts of the page. web/src/core/ has the shape of each block as a type. */
#pragma once

#include "report/page/page.h"

/* What was run on what, and the ranks that were left out. */
page_part page_add_run;
/* The timelines of the source's `timeline_ranks`, read from the profiles. */
page_part page_add_timelines;
/* Every result table, each up to a limit. */
page_part page_add_listing;
