#include "recipes/timeline/steps.h"

#include "base/select.h"
#include "recipes/diagnosis/cluster/activity.h"
#include "recipes/timed_events.h"

struct mapper mapper_for_step(const struct mapper *mapper, int64_t step_id)
{
    struct job *job = arena_copy(mapper->arena, mapper->job, 1, sizeof *job);
    job->step_id = step_id;
    struct mapper aside = *mapper;
    aside.job = job;
    aside.reading = ARENA_NEW(mapper->arena, struct reading);
    *aside.reading = (struct reading){mapper->arena, 1, mapper->reading->scratch_folder};
    aside.emitted = NULL;
    aside.emitted_count = 0;
    return aside;
}

/* Where none is marked, the profiler's summaries may name them. */
static struct table *all_steps(struct mapper *mapper)
{
    struct table *marked = timed_steps(mapper);
    struct mapper aside = mapper_for_step(mapper, EVERY_STEP);
    struct activity activity;
    if (!marked || marked->row_count || !activity_read(&aside, &activity))
        return marked;
    return table_between(mapper->arena, activity.steps, "step", 0, INT64_MAX);
}

struct table *timeline_steps(struct mapper *mapper, struct rank_set wanted)
{
    struct arena *arena = mapper->arena;
    const struct table *all = all_steps(mapper);
    if (!all)
        return NULL;
    const int64_t *ids = table_ints(all, "step"), *starts = table_ints(all, "startNs");
    struct table *steps = table_new(arena, "steps", "step, startNs, endNs");
    for (size_t row = 0; row < all->row_count; row++) {
        int64_t end = table_ints(all, "endNs")[row];
        bool is_followed = row + 1 < all->row_count && starts[row + 1] - end < DAY_NS / 24;
        if (!wanted.count || rank_set_has(wanted, ids[row]))
            TABLE_APPEND(steps, INT(ids[row]), INT(starts[row]), INT(is_followed ? starts[row + 1] : end));
    }
    if (steps->row_count || !wanted.count)
        return steps;
    const char *asked = rank_set_format(arena, wanted);
    if (all->row_count)
        error_set_kind(mapper->error, ERROR_USAGE, "there is no step %s; the steps are %s", asked,
                       rank_set_format(arena, rank_set_of(arena, ids, all->row_count)));
    else
        error_set_kind(mapper->error, ERROR_USAGE,
                       "there is no step %s: the profile marks no steps. They are recorded with %s", asked,
                       table_recorded_by("STEP_TIME"));
    return NULL;
}
