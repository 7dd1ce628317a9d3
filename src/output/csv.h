/* Result tables as CSV, in the form that pandas writes and reads. */
#pragma once

#include "base/buffer.h"
#include "recipes/result.h"

/* The table as its CSV file has it: the spec's columns, with durations converted and renamed. */
struct table *csv_view(struct arena *arena, const struct result_spec *spec, const struct table *table);
/* What csv_view calls a column. */
const char *csv_column_name(struct arena *arena, const struct result_spec *spec, const char *name);

/* Text that a spreadsheet would run as a formula gets an apostrophe in front. Null is the empty cell. */
void csv_append_text(struct buffer *csv, const char *chars, size_t size);
void csv_append_header(struct buffer *csv, const struct table *table);
void csv_append_rows(struct buffer *csv, const struct table *table);

/* Writes and syncs the file. */
bool csv_write(const char *path, const struct result *result, struct error *error);
