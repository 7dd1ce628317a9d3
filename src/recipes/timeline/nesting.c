#include "recipes/timeline/nesting.h"

/* With more than this many in use, the search would take quadratic time, so an event gets a track of its own. */
enum { MOST_SEARCHED = 256 };

struct open_slices {
    int64_t ends_ns[DEEPEST_SLICE];
    size_t depth;
    bool ends_in_instant;
};

/* As in Perfetto, a slice does not hold its end, but instants at one time lie in each other. */
static bool take(struct open_slices *open, int64_t start_ns, int64_t duration_ns)
{
    while (open->depth && open->ends_ns[open->depth - 1] <= start_ns &&
           !(open->ends_in_instant && !duration_ns && open->ends_ns[open->depth - 1] == start_ns))
        open->depth--;
    if (open->depth == DEEPEST_SLICE || (open->depth && open->ends_ns[open->depth - 1] < start_ns + duration_ns))
        return false;
    open->ends_ns[open->depth++] = start_ns + duration_ns;
    open->ends_in_instant = !duration_ns;
    return true;
}

size_t nest_slices(struct arena *arena, const int64_t *starts_ns, const int64_t *durations_ns, size_t count,
                   int64_t *tracks)
{
    struct arena_mark mark = arena_mark(arena);
    struct open_slices *open[MOST_SEARCHED];
    size_t track_count = 0;
    for (size_t i = 0; i < count; i++) {
        size_t track = 0, searched = MIN_OF(track_count, (size_t)MOST_SEARCHED);
        while (track < searched && !take(open[track], starts_ns[i], durations_ns[i]))
            track++;
        if (track == searched && (track = track_count++) < MOST_SEARCHED)
            take(open[track] = ARENA_NEW(arena, struct open_slices), starts_ns[i], durations_ns[i]);
        tracks[i] = (int64_t)track;
    }
    arena_rewind(arena, mark);
    return track_count;
}
