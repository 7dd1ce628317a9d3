/* Walking a table's b-tree: which pages hold its rows, and reading those pages in runs. */
#pragma once

#include "profile/db/pages.h"

enum { PAGE_INTERIOR = 5, PAGE_LEAF = 13 };

/* In the order of the rows. */
struct leaves {
    const uint32_t *numbers;
    const int64_t *last_rowids; /* no row of a leaf has a greater rowid, and every row of the next has */
    size_t count;
    const uint8_t *only; /* the content, when the whole table is one page and so has been read already */
};

/* A page whose header has been checked. Cells may start from `cells_start` to `cells_start + cells_span`. */
struct btree_page {
    uint32_t number;
    const uint8_t *bytes, *pointers;
    uint32_t cell_count, cells_start, cells_span;
};

/* Of a leaf that has been checked. */
static inline int64_t leaf_rowid(const struct btree_page *page, size_t cell)
{
    const uint8_t *at = page->bytes + read_be16(page->pointers + 2 * cell);
    uint64_t value;
    varint_read(at + varint_read(at, &value), &value);
    return (int64_t)value;
}

bool btree_list_leaves(struct arena *arena, struct pages *pages, uint32_t root, struct leaves *leaves,
                       struct error *error);

typedef bool leaf_visitor(void *context, const struct btree_page *page, struct error *error);
/* Reads neighbouring leaves with one call each, and visits them in order. */
bool btree_visit_leaves(struct arena *arena, struct pages *pages, struct leaves leaves, leaf_visitor *visit,
                        void *context, struct error *error);
/* One such read, into `buffer`, which has room for the pages from the first leaf to the last. */
bool btree_visit_run(struct pages *pages, struct leaves run, uint8_t *buffer, leaf_visitor *visit, void *context,
                     struct error *error);
