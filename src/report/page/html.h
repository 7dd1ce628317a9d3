/* report.html: the bundled page with a report's data in it. */
#pragma once

#include "report/page/page.h"

/* The build must have the page: see report/page/bundle.h. */
bool report_html(const struct report_source *source, struct buffer *html, struct error *error);
