/* The parts of the page. The view that reads a block has its shape as a type. */
#pragma once

#include "report/page/page.h"

/* The timelines of the source's `timeline_ranks`, read from the profiles. */
page_part page_add_timelines;
/* The run, the key figures, and the findings in both languages. */
page_part page_add_overview;
page_part page_add_cluster;
page_part page_add_shares;
/* The ranks' scores, and a PyPTO kernel's runs and cores. */
page_part page_add_copied;
/* Every result table, each up to a limit. */
page_part page_add_listing;
