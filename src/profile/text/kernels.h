/* kernel_details.csv and op_summary_*.csv, whose headers differ between profilers and between versions. */
#pragma once

#include "profile/text/csv.h"

extern const struct csv_column KERNEL_COLUMNS[];

/* Every column of KERNEL_COLUMNS, and endNs. Text that the level of profiling left out is N/A, as in a database. */
struct table *kernels_read(struct reading *reading, const char *const *paths, size_t count, struct error *error);
/* Adds the columns that the table lacks, and turns its null texts into N/A. */
void kernels_fill_gaps(struct table *kernels);
