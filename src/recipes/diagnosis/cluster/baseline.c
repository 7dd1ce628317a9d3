#include "recipes/diagnosis/cluster/baseline.h"

#include "base/interrupt.h"
#include "base/parallel.h"
#include "base/select.h"

struct surveying {
    const struct reducer *reducer;
    const struct round *round;
    struct job job;
    const struct capture *capture;
    struct arena **scratch, **kept; /* for each thread */
    struct partial *partials;       /* for each rank; without bytes if it failed */
    const char **failures;
};

static void survey_rank(void *context, size_t index, size_t thread)
{
    const struct surveying *self = context;
    struct arena *scratch = self->scratch[thread], *kept = self->kept[thread];
    const struct location *location = &self->capture->ranks[index];
    struct error error;
    struct reading reading = {scratch, 1, self->reducer->scratch_folder};
    struct mapper mapper = {scratch,
                            location->rank,
                            self->reducer->flags,
                            &error,
                            &self->job,
                            self->reducer->recipe,
                            location,
                            .profile = rank_open(&reading, location),
                            .reading = &reading};
    round_expect(self->round, &self->job, mapper.profile);
    bool ok = interrupt_check(&error) && round_map(self->round, &mapper);
    if (ok) {
        size_t count = 0, size;
        for (size_t i = 0; i < mapper.emitted_count; i++)
            if (strcmp(mapper.emitted[i].table->name, "chain") != 0) /* it is not replayed */
                mapper.emitted[count++] = mapper.emitted[i];
        struct partial_header header = {.mode = self->reducer->recipe->name, .rank = location->rank};
        const char *bytes = partial_encode(scratch, &header, mapper.emitted, count, &size);
        ok = partial_parse(kept, scratch, arena_copy(kept, bytes, size, 1), size, &self->partials[index], &error);
    }
    self->failures[index] = ok ? NULL : arena_strdup(kept, error.message);
    arena_reset(scratch);
}

static bool survey_all(struct reducer *reducer, struct surveying *self, struct reducer *earlier)
{
    struct arena *arena = reducer->arena;
    size_t count = self->capture->rank_count, threads = MAX_OF(MIN_OF(reducer->threads, count), 1);
    self->partials = ARENA_ZEROS(arena, struct partial, count);
    self->failures = ARENA_ZEROS(arena, const char *, count);
    self->scratch = ARENA_ARRAY(arena, struct arena *, threads);
    self->kept = ARENA_ARRAY(arena, struct arena *, threads);
    for (size_t thread = 0; thread < threads; thread++) {
        self->scratch[thread] = arena_temporary(arena);
        self->kept[thread] = arena_child(arena);
    }
    parallel_for(threads, count, survey_rank, self);
    for (size_t thread = 0; thread < threads; thread++)
        arena_destroy(self->scratch[thread]);
    struct rank_set failed = {0};
    const char *reason = "its ranks do not say which they are";
    for (size_t i = 0; i < count; i++) {
        if (self->failures[i]) {
            reason = failed.count ? reason : self->failures[i];
            ARENA_PUSH(arena, failed.items, failed.count, self->capture->ranks[i].rank);
            continue;
        }
        ARENA_PUSH(arena, earlier->ranks.items, earlier->ranks.count, self->capture->ranks[i].rank);
        ARENA_PUSH(arena, earlier->partials, earlier->partial_count, &self->partials[i]);
    }
    if (failed.count && earlier->partial_count)
        reduce_note(reducer, "left out of the baseline: rank%s %s: %s", failed.count > 1 ? "s" : "",
                    rank_set_format(arena, failed), reason);
    return interrupt_check(reducer->error) &&
           (earlier->partial_count || error_set(reducer->error, "no rank could be used: %s", reason));
}

struct cluster *baseline_read(struct reducer *reducer, const struct round *survey, const char *path)
{
    struct search search;
    struct captures captures;
    if (search_profiles(reducer->arena, path, reducer->threads, &search, reducer->error) &&
        captures_find(reducer->arena, &search, reducer->scratch_folder, &captures, reducer->error)) {
        /* The earlier run numbered its steps in its own way, so all of them are taken. */
        struct surveying self = {
            reducer, survey, {search.root, reducer->job->results_folder, EVERY_STEP}, &captures.items[0]};
        struct reducer earlier = {.arena = reducer->arena, .capture = self.capture, .store = reducer->store};
        if (survey_all(reducer, &self, &earlier))
            return cluster_gather(&earlier, NULL);
    }
    error_prefix(reducer->error, "--baseline");
    return NULL;
}
