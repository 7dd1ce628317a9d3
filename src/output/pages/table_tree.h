/* Laying out a table's b-tree, from rows that come in the order of their rowids. */
#pragma once

#include "base/buffer.h"
#include "output/pages/page.h"

enum page_column {
    PAGE_INT,
    PAGE_NUMERIC, /* a double, which is stored as an integer if it is one */
    PAGE_TEXT,
    PAGE_ROWID /* the INTEGER PRIMARY KEY, whose values must ascend from 0 or more */
};
enum { MOST_PAGE_COLUMNS = 24 };

struct table_tree {
    struct page page; /* the leaf being filled, and at the end the root */
    struct page_file *file;
    const enum page_column *columns;
    size_t column_count, key; /* the second is the rowid's column, or the count */
    bool has_text;
    int64_t last_rowid; /* -1 while there is no row */
    struct child {
        uint32_t page;
        int64_t last_rowid;
    } * children;
    size_t child_count;
    struct buffer long_record;
};

/* `header_at` is FILE_HEADER for the schema, which must fit in the first page, and else 0. */
void table_tree_start(struct table_tree *tree, struct arena *arena, struct page_file *file,
                      const enum page_column *columns, size_t column_count, size_t header_at);
void table_tree_add(struct table_tree *tree, const union cell *cells);
/* Adds every page to the file but the root, which is left in `page` for the caller to place. */
void table_tree_end(struct table_tree *tree);
