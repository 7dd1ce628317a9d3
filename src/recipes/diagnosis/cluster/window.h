/* A few steps of every rank's chain, with the operators matched across ranks. Only one window is in memory at a time.
 */
#pragma once

#include "recipes/diagnosis/cluster/cluster.h"

/* A collective, or a send and its receive. It is taken to end at one moment for all, so the member with the shortest
 * duration came last and waited for nobody. */
struct meeting {
    uint32_t size, last_row;
    int64_t transfer_ns;
    int64_t held_ns; /* how long even the last of those present waited, for a rank that was not profiled */
};

struct window {
    struct arena *arena;
    size_t row_count, meeting_count;
    /* For each member: its rows are first_row[m] to first_row[m + 1] - 1, and come after `rows_before` in its chain. */
    size_t *first_row, *rows_before;
    /* The columns of chain.h. Slots are the cluster's. */
    int64_t *slot, *kind, *number, *start, *duration, *moving, *held, *join;
    int64_t *blocked, *blocked_at_end, *compute, *compute_at_end;
    uint32_t *member, *meeting;
    struct meeting *meetings;
};

struct window_cursor {
    size_t next_id;
    size_t *steps_done, *rows_done; /* for each member */
};

/* Start with a zeroed cursor. False after the last window. Sets the clock offsets that are not yet known. */
bool window_next(struct cluster *cluster, struct window_cursor *cursor, struct arena *arena, struct window *window);

static inline double window_wait_ns(const struct window *window, size_t row)
{
    return (double)(window->duration[row] - window->meetings[window->meeting[row]].transfer_ns);
}
