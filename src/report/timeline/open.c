/* Reading a rank's timeline outside a run, as a map would. */
#include "report/timeline/rows.h"
#include "report/timeline/window.h"

struct timeline *timeline_open(struct arena *arena, const struct location *location, int64_t step_id,
                               const char *scratch_folder, struct error *error)
{
    static const struct round ROUND = {{EVENTS_NEEDS}};
    struct arena *scratch = arena_temporary(arena);
    struct job job = {.step_id = EVERY_STEP};
    struct reading reading = {scratch, 1, scratch_folder};
    struct mapper mapper = {.arena = scratch,
                            .rank = location->rank,
                            .error = error,
                            .job = &job,
                            .location = location,
                            .profile = rank_open(&reading, location),
                            .reading = &reading};
    round_expect(&ROUND, &job, mapper.profile);
    struct rank_events events;
    struct timeline *timeline = NULL;
    if (rank_events_read(&mapper, (struct rank_set){&step_id, step_id != EVERY_STEP}, &events)) {
        timeline = timeline_of_events(arena, &events);
        timeline->rank = location->rank;
        for (size_t i = 0; i < reading.note_count; i++)
            ARENA_PUSH(arena, timeline->notes, timeline->note_count, arena_strdup(arena, reading.notes[i]));
    }
    arena_destroy(scratch);
    return timeline;
}
