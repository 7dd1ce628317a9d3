#include "coordinator/vigil.h"

#include <sys/stat.h>

#include "base/overlap.h"
#include "worker/fingerprint.h"

struct vigil {
    const struct analysis_request *request;
    struct fingerprint *states; /* of each of the capture's ranks */
    struct wave_run *run;       /* the one being checked */
    size_t waves;
};

/* One call serves a database. What lies on a node's own disk is absent here each time, and so is not watched. */
static struct fingerprint state_of(const struct analysis_request *request, size_t place)
{
    const struct location *location = &request->capture->ranks[place];
    if (location->form == FORM_DATABASE && location->database) {
        struct stat status = {0};
        stat(location->database, &status);
        int64_t facts[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
        return fingerprint_of_bytes(facts, sizeof facts);
    }
    struct arena *scratch = arena_create();
    struct fingerprint state = fingerprint_of_shard(scratch, request->job, &(struct shard){location});
    arena_destroy(scratch);
    return state;
}

static void for_each_rank(struct vigil *vigil, parallel_task *task)
{
    size_t threads = vigil->request->resources.threads;
    overlap_for(threads, overlap_most_threads(threads), vigil->request->capture->rank_count, task, vigil);
}

static void note_rank(void *context, size_t place, size_t thread)
{
    (void)thread;
    struct vigil *vigil = context;
    const struct analysis_request *request = vigil->request;
    if (!request->rank_list || rank_set_has(*request->rank_list, request->capture->ranks[place].rank))
        vigil->states[place] = state_of(request, place);
}

static bool is_needed(const struct analysis_request *request)
{
    bool reads_twice = false;
    for (size_t i = 0; i < request->mode_count; i++) {
        const struct recipe *recipe = request->modes[i].recipe;
        if (recipe_writes_files(recipe))
            return false;
        size_t maps = 0;
        for (size_t round = 0; round < MOST_ROUNDS; round++)
            maps += recipe->rounds[round].map != NULL;
        reads_twice |= maps > 1;
    }
    return reads_twice;
}

struct vigil *vigil_begin(struct arena *arena, const struct analysis_request *request)
{
    if (!is_needed(request))
        return NULL;
    struct vigil *vigil = ARENA_NEW(arena, struct vigil);
    *vigil = (struct vigil){request, ARENA_ZEROS(arena, struct fingerprint, request->capture->rank_count)};
    for_each_rank(vigil, note_rank);
    return vigil;
}

static void check_rank(void *context, size_t place, size_t thread)
{
    (void)thread;
    const struct vigil *vigil = context;
    struct fingerprint noted = vigil->states[place];
    if (!vigil->run->tasks_of_rank[place] || !(noted.low | noted.high) ||
        fingerprint_equal(noted, state_of(vigil->request, place)))
        return;
    size_t count = vigil->run->wave->task_count;
    for (size_t task = 0; task < count; task++)
        vigil->run->answers[place * count + task] =
            (struct answer){NULL, "its files changed during the run (are they still being written?)"};
}

void vigil_check(struct vigil *vigil, struct wave_run *run)
{
    if (!vigil || !vigil->waves++)
        return;
    vigil->run = run;
    for_each_rank(vigil, check_rank);
}
