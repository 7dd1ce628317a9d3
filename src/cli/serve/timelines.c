#include "cli/serve/timelines.h"

#include "base/quote.h"
#include "cli/serve/child_run.h"
#include "output/write.h"
#include "profile/archives.h"
#include "profile/instances.h"
#include "recipes/job.h"
#include "report/stored.h"
#include "report/timeline/window.h"

enum { KEPT_RANKS = 4 };

struct opened {
    struct arena *arena; /* NULL for an empty place */
    int64_t rank;
    const struct timeline *timeline;
};

struct timelines {
    pthread_mutex_t lock;
    struct arena *search_arena; /* NULL until the profiles were found; it also keeps unpacked archives */
    struct search search;
    struct location *profiles; /* each under every number that the report may have given it */
    size_t profile_count;
    struct opened opened[KEPT_RANKS]; /* the last used first */
};

static void release(void *resource)
{
    struct timelines *self = resource;
    for (size_t i = 0; i < KEPT_RANKS; i++)
        if (self->opened[i].arena)
            arena_destroy(self->opened[i].arena);
    if (self->search_arena)
        arena_destroy(self->search_arena);
}

struct timelines *timelines_create(struct arena *arena)
{
    struct timelines *self = ARENA_NEW(arena, struct timelines);
    pthread_mutex_init(&self->lock, NULL);
    arena_defer(arena, release, self);
    return self;
}

static void add_profiles(struct timelines *self, const struct location *profiles, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ARENA_PUSH(self->search_arena, self->profiles, self->profile_count, profiles[i]);
}

static bool find_profiles(struct timelines *self, const struct served_job *job, struct error *error)
{
    if (self->search_arena)
        return true;
    struct arena *arena = arena_create();
    struct captures captures;
    if (!search_with_archives(arena, job_subject(arena, job), 1, job->folder, &self->search, error) ||
        !captures_find(arena, &self->search, job->folder, &captures, error)) {
        arena_destroy(arena);
        return false;
    }
    self->search_arena = arena;
    for (size_t i = 0; i < captures.count; i++)
        add_profiles(self, captures.items[i].ranks, captures.items[i].rank_count);
    captures_join_instances(arena, &captures);
    add_profiles(self, captures.items->ranks, captures.items->rank_count);
    add_profiles(self, self->search.locations, self->search.count); /* also those that a newer one displaced */
    return true;
}

/* The run's record says which profile the report is about. A newer one may have appeared beside it since. */
static const char *recorded_path(struct arena *arena, const struct served_job *job, int64_t rank, struct error *error)
{
    struct stored *stored = stored_open(arena, job_result(arena, job, RESULTS_DATABASE), error);
    if (!stored)
        return NULL;
    const struct table *found = stored_query(
        stored, "path:text", "SELECT path FROM RunRanks WHERE rank = %lld AND path NOT NULL LIMIT 1", (long long)rank);
    if (stored_check(stored, error) && !found->row_count)
        error_set(error, "this job read no profile of it");
    return found->row_count ? text_chars(table_texts(found, "path")[0]) : NULL;
}

static const struct location *locate(struct timelines *self, const struct served_job *job, int64_t rank,
                                     struct arena *arena, struct error *error)
{
    const char *path = recorded_path(arena, job, rank, error);
    if (!path || !find_profiles(self, job, error))
        return NULL;
    for (const struct location *each = self->profiles; each < self->profiles + self->profile_count; each++) {
        const char *below = each->rank == rank ? path_below(each->path, self->search.root) : NULL;
        if (below && !strcmp(utf8_clean(arena, below, false), path))
            return each;
    }
    error_set(error, "its profile %s is no longer there", path);
    return NULL;
}

/* Links may have changed since the job's path was admitted. */
static bool is_admitted(const struct served_job *job, const struct roots *roots, const struct location *location,
                        struct arena *arena, struct error *error)
{
    return roots->follows_links || path_below(location->path, job->folder) ||
           roots_admit_rank(arena, roots, location, error);
}

static const struct timeline *open_rank(struct timelines *self, const struct served_job *job, const struct roots *roots,
                                        int64_t rank, struct arena *scratch, struct error *error)
{
    size_t at = 0;
    while (at < KEPT_RANKS - 1 && !(self->opened[at].arena && self->opened[at].rank == rank))
        at++;
    struct opened found = self->opened[at];
    if (!found.arena || found.rank != rank) {
        const struct location *location = locate(self, job, rank, scratch, error);
        if (!location || !is_admitted(job, roots, location, scratch, error))
            return NULL;
        struct arena *arena = arena_create();
        const struct timeline *timeline = timeline_open(arena, location, EVERY_STEP, job->folder, error);
        if (!timeline) {
            arena_destroy(arena);
            return NULL;
        }
        if (found.arena)
            arena_destroy(found.arena);
        found = (struct opened){arena, rank, timeline};
    }
    memmove(self->opened + 1, self->opened, at * sizeof found);
    self->opened[0] = found;
    return found.timeline;
}

void timelines_answer(const struct served_job *job, const struct roots *roots, const struct request *request,
                      struct reply *reply)
{
    struct timelines *self = job->timelines;
    struct error error;
    pthread_mutex_lock(&self->lock);
    const struct timeline *timeline = open_rank(self, job, roots, request->rank, reply->arena, &error);
    if (timeline) {
        struct buffer bytes = timeline_window(reply->arena, timeline, request->window, (size_t)request->most_events);
        reply_bytes(reply, 200, "application/octet-stream", bytes.bytes, bytes.size);
    } else {
        reply_refuse(reply, REFUSE_NO_TIMELINE, "rank %lld: %s", (long long)request->rank, error.message);
    }
    pthread_mutex_unlock(&self->lock);
}
