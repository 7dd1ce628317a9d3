/* Writing a new SQLite file page by page, for rows that come in the order of their rowids. libsqlite3 finds each row's
 * place in a b-tree, and takes several times as long. */
#pragma once

#include "output/pages/index_tree.h"
#include "output/pages/table_tree.h"

struct page_writer;

/* Creates the file, which is closed with the arena if page_writer_finish has not done that. NULL on failure. */
struct page_writer *page_writer_open(struct arena *arena, const char *path, struct error *error);
/* `definition` is the CREATE TABLE statement. A table that gets no rows is left out. */
void page_writer_begin(struct page_writer *writer, const char *name, const char *definition,
                       const enum page_column *columns, size_t column_count);
/* Before the table's rows: gives it an index of these PAGE_INT columns, in which nothing may be null. */
void page_writer_index(struct page_writer *writer, const char *name, const char *definition, const size_t *columns,
                       size_t column_count);
void page_writer_add(struct page_writer *writer, const union cell *cells);
/* Whether the table has rows. */
bool page_writer_end(struct page_writer *writer);
/* Once a write has failed, the rest is pointless. */
bool page_writer_has_failed(const struct page_writer *writer);
/* Syncs and closes the file. */
bool page_writer_finish(struct page_writer *writer, struct error *error);
