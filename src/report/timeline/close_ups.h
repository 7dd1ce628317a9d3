/* The stretches of a rank that the page keeps in more detail than the rest: where a click on evidence leads. */
#pragma once

#include "base/intervals.h"
#include "report/source.h"

enum { MOST_CLOSE_UPS = 4 };

/* On the rank's own clock. */
struct close_ups {
    struct interval windows[MOST_CLOSE_UPS];
    size_t count;
};

/* Around the first evidence that lies on the rank. The healthy rank, which stands beside each, takes anyone's. */
struct close_ups close_ups_of(const struct report_source *source, int64_t rank);
