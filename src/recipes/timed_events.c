#include "recipes/timed_events.h"

#include "base/bisect.h"
#include "base/cpu.h"
#include "base/group.h"
#include "base/join.h"
#include "base/select.h"
#include "base/sort.h"

const struct need STEP_TIMES = {"STEP_TIME", "step=id, startNs, endNs", .optional = true};
const struct need LAUNCH_TIMES = {"CANN_API", "connectionId, startNs", .optional = true};

VECTORISED static void mark_sound(const int64_t *restrict starts, const int64_t *restrict ends, bool *restrict is_sound,
                                  size_t count)
{
    for (size_t row = 0; row < count; row++)
        is_sound[row] =
            ((uint64_t)starts[row] < INT64_MAX / 2 - DAY_NS) & ((uint64_t)ends[row] - (uint64_t)starts[row] <= DAY_NS);
}

struct table *timed_keep(struct mapper *mapper, const struct table *all)
{
    bool *is_sound = ARENA_ARRAY(mapper->arena, bool, all->row_count);
    mark_sound(table_ints(all, "startNs"), table_ints(all, "endNs"), is_sound, all->row_count);
    struct table *sound = table_filter(mapper->arena, all, is_sound);
    size_t stray = all->row_count - sound->row_count;
    if (stray)
        map_note(mapper, "left out %zu row%s of %s with a missing or stray time", stray, stray == 1 ? "" : "s",
                 all->name);
    return sound;
}

struct table *timed_read(struct mapper *mapper, const struct need *need)
{
    const struct table *all = map_read(mapper, need);
    return all ? timed_keep(mapper, all) : NULL;
}

struct table *timed_steps(struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    const struct table *steps = timed_read(mapper, &STEP_TIMES);
    return steps ? table_sort(arena, table_distinct(arena, table_drop_nulls(arena, steps, "step"), "step"), "startNs")
                 : NULL;
}

bool timed_add_launches(struct mapper *mapper, struct table *events)
{
    const int64_t *starts = table_ints(events, "startNs");
    int64_t *launches = table_add_ints(events, "launchNs");
    if (!events->row_count)
        return true;
    const struct table *calls = map_read(mapper, &LAUNCH_TIMES);
    if (!calls)
        return false;
    const uint32_t *call = table_lookup(mapper->arena, events, calls, "connectionId");
    const int64_t *call_starts = table_ints(calls, "startNs");
    for (size_t row = 0; row < events->row_count; row++)
        launches[row] = call[row] == NO_ROW || call_starts[call[row]] < 0 ? starts[row] : call_starts[call[row]];
    return true;
}

void timed_add_steps(struct table *events, const char *column, const struct table *steps)
{
    const int64_t *times = table_ints(events, column), *ids = table_ints(steps, "step");
    const int64_t *starts = table_ints(steps, "startNs"), *ends = table_ints(steps, "endNs");
    int64_t *step = table_add_ints(events, "step");
    for (size_t row = 0; row < events->row_count; row++) {
        size_t begun = ints_count_at_most(starts, steps->row_count, times[row]);
        if (begun && times[row] <= ends[begun - 1])
            step[row] = ids[begun - 1];
    }
}
