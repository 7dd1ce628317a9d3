/* An order in which a window can be played: each start and each end that a rank waits for comes after its causes. */
#pragma once

#include "recipes/diagnosis/cluster/window.h"

/* Moves go from rank to rank, and are played many times, so each has a copy of what is read of its row. */
struct move {
    uint32_t row, meeting;
    uint32_t after; /* for a start: the background operator before it on its stream, or NO_ROW */
    uint32_t member : 31, is_end : 1;
    double blocked_ns, wait_ns;
};

struct order {
    struct move *moves;
    size_t count;
};

/* It follows the dependencies and uses no clock. Where wrong matches would deadlock, the earliest goes on alone. */
struct order order_find(const struct cluster *cluster, const struct window *window);
