/* The wanted columns of one of the capture's tables, as a source gives them. */
#pragma once

#include "profile/raw/tables.h"
#include "profile/source.h"

size_t raw_row_count(const struct raw_capture *capture, const struct raw_table *table);
/* With a sink, which may be NULL, that gets the rows in batches, and only the rest are returned. `*row_count` is of
 * all. NULL if the sink fails. */
struct table *raw_collect(struct raw_capture *capture, const struct raw_table *table, const struct field *fields,
                          size_t count, struct batch_sink *sink, size_t *row_count, struct error *error);
enum column_type raw_column_type(const struct raw_column *column);
