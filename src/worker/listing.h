/* The ranks on a node's own disk, as that node's worker reports them. A listing is sent in pages. */
#pragma once

#include "profile/search.h"
#include "worker/roots.h"

typedef void page_sink(void *context, const char *bytes, size_t size, bool is_last);

/* Returns why the folder could not be searched, without a page; NULL once the last page is out. A folder that does not
 * exist has no ranks. */
const char *listing_make(struct arena *arena, const char *path, const struct roots *roots,
                         const struct resources *resources, page_sink *sink, void *context);
/* Adds a page's locations and notes to `search`, whose root they must lie below. False if it is malformed. */
bool listing_parse(struct arena *arena, const char *bytes, size_t size, struct search *search);
