/* The pages that web/ builds, as they lie in the binary. They are only mapped, so they cost a run nothing. */
#pragma once

/* A whole HTML document. NULL in a build that was made without Node.js. */
const char *bundled_report_page(void);
const char *bundled_serve_page(void);
