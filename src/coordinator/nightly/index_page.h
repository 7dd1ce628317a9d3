/* index.html: every job's trends and runs, the slow hosts and the recent alerts. It has no script, holds both
 * languages, and links by relative paths, so it opens from a file or from any web server. */
#pragma once

#include "coordinator/nightly/history.h"

/* Replaces the page in one step. One that we did not write is left alone, with an error. */
bool index_page_write(struct arena *arena, struct sql *history, const struct nightly_config *config,
                      struct error *error);
