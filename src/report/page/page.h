/* The page's data: named blocks, each compressed on its own, which web/src/core/data.ts unpacks when a view asks. */
#pragma once

#include "base/buffer.h"
#include "report/source.h"

struct page;

/* A part of the page. To add one, name it in report/page/html.c. A failed query needs no check here. */
typedef bool page_part(struct page *page, const struct report_source *source, struct error *error);

/* `name` has only letters, digits and . _ - */
void page_add_bytes(struct page *page, const char *name, const void *bytes, size_t size);
/* As JSON, column by column. An integer that a double cannot hold, such as a timestamp, is a string of digits. */
void page_add_table(struct page *page, const char *name, const struct table *table);

/* NULL if zlib cannot be loaded. */
struct page *page_create(struct arena *arena, struct error *error);
/* The blocks as HTML elements. */
const struct buffer *page_blocks(const struct page *page);
