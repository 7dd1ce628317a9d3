/* Result tables as Excel workbooks, one for each rank. libxlsxwriter is loaded only when one is written. */
#pragma once

#include "recipes/result.h"

/* One rank's rows of a result whose spec has a `workbook`. */
struct workbook {
    const char *name; /* of its file */
    const struct result *result;
    size_t batch, first_row, row_count;
};

struct workbook *xlsx_plan(struct arena *arena, const struct result *result, size_t *count);
/* Writes and syncs the file. Text is never a formula or a link. Rows that a sheet cannot hold go on to another. */
bool xlsx_write(const char *path, const struct workbook *workbook, struct error *error);
