/* Fitting a window of a timeline into a number of marks, without losing an event or a nanosecond.
 *
 * Time is cut into cells of 2^shift ns. The events of a row that are shorter than a cell and start in the same one
 * become one bundle. A longer event always stays as it is. The host has most rows and the least to show, so its
 * cells are larger than the device's. */
#pragma once

#include "report/timeline/rows.h"

enum { UNTHINNED = -1, HOST_SHIFT = 3 };

/* One event, or a bundle. */
struct timeline_mark {
    int64_t start_ns, end_ns;
    uint64_t total_ns;
    uint32_t count, detail; /* the detail is its first event's */
};

/* The least shift that leaves at most `most` marks, or as near to that as a mark for each row allows. */
int thinning_choose(const struct timeline *timeline, struct interval window, size_t most);
/* The row's marks, by start. `marks` has room for the row's events, or is NULL to count only. */
size_t thinning_apply(const struct timeline *timeline, const struct timeline_row *row, struct interval window,
                      int shift, struct timeline_mark *marks);
