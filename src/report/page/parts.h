/* The parts of the page. web/src/core/ has the shape of each block as a type. */
#pragma once

#include "report/page/page.h"

/* What was run on what, and the ranks that were left out. */
page_part page_add_run;
/* Every result table, each up to a limit. */
page_part page_add_listing;
