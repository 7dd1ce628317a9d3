/* Laying out an index's b-tree. */
#pragma once

#include "output/pages/page.h"

enum { MOST_INDEXED = 2 };

/* `keys` has the indexed columns, integers and never null, and then the rowid. `order` names the first for table_order.
 * Returns the root page. */
uint32_t index_tree_write(struct page_file *file, const struct table *keys, const char *order);
