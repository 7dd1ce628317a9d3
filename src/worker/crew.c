#include "worker/crew.h"

#include <pthread.h>
#include <time.h>

#include "base/interrupt.h"
#include "base/overlap.h"
#include "base/paging.h"
#include "worker/cache.h"
#include "worker/listing.h"
#include "worker/orders.h"

/* A wave outlives its turn while a slow copy of one of its shards still runs. */
struct shared_wave {
    struct arena *arena;
    struct wave wave;
    struct cache *cache;
    size_t users;
};

struct assignment {
    struct assignment *next;
    struct arena *arena;
    struct crew *crew;
    struct message order;     /* its `credit_bytes` is what is left */
    struct shared_wave *wave; /* NULL for a listing */
    struct shard shard;
    bool is_started, is_cancelled, lacked_credit;
};

struct crew {
    struct arena *arena;
    struct link *link;
    const char *recipe_path;
    const struct roots *roots;
    struct resources resources;
    struct arena *memory; /* the model of the arenas that shards run in */

    pthread_mutex_t lock;
    pthread_cond_t has_work, has_news; /* for idle threads; for those that wait for credit, or for the end */
    struct assignment *assignments;    /* oldest first */
    struct shared_wave *wave;
    uint64_t running_bytes;
    pthread_t *threads;
    size_t thread_count, running;
    size_t slots; /* how many may run: more than the CPUs while storage keeps them waiting */
    bool is_stopping;
};

static void release_wave(struct shared_wave *wave)
{
    if (wave && !--wave->users)
        arena_destroy(wave->arena);
}

static uint64_t weight_of(const struct assignment *assignment)
{
    return assignment->wave ? assignment->shard.location->size_bytes : 0;
}

/* Waits for credit, and takes up to `*size` of it. False if the result is no longer wanted. */
static bool spend_credit(struct assignment *assignment, size_t *size)
{
    struct crew *crew = assignment->crew;
    pthread_mutex_lock(&crew->lock);
    assignment->lacked_credit |= !assignment->order.credit_bytes;
    while (!assignment->order.credit_bytes && !assignment->is_cancelled)
        pthread_cond_wait(&crew->has_news, &crew->lock);
    *size = MIN_OF(*size, (size_t)assignment->order.credit_bytes);
    assignment->order.credit_bytes -= (int64_t)*size;
    bool is_wanted = !assignment->is_cancelled;
    pthread_mutex_unlock(&crew->lock);
    return is_wanted;
}

static bool send_partial(void *context, const struct made_partial *partial, struct error *error)
{
    struct assignment *assignment = context;
    struct message part = {SAY_PART,
                           assignment->order.session,
                           .lease = assignment->order.lease,
                           .task = (int64_t)partial->task,
                           .is_cached = partial->is_cached,
                           .total_bytes = (int64_t)partial->size};
    for (; part.offset < part.total_bytes; part.offset += (int64_t)part.size) {
        part.bytes = partial->bytes + part.offset;
        part.size = MIN_OF((size_t)(part.total_bytes - part.offset), (size_t)CHUNK_BYTES);
        if (!spend_credit(assignment, &part.size))
            return error_set(error, "cancelled");
        link_send(assignment->crew->link, 0, &part);
    }
    return true;
}

static void send_page(void *context, const char *bytes, size_t size, bool is_last)
{
    const struct assignment *assignment = context;
    struct message page = {SAY_LISTING, assignment->order.session, .is_last = is_last, .bytes = bytes, .size = size};
    link_send(assignment->crew->link, 0, &page);
}

static void list_ranks(struct crew *crew, struct assignment *assignment)
{
    const char *failure =
        listing_make(assignment->arena, assignment->order.text, crew->roots, &crew->resources, send_page, assignment);
    if (failure && !interrupt_pending())
        link_send(crew->link, 0,
                  &(struct message){SAY_LISTING, assignment->order.session, .is_last = true, .text = failure});
}

/* A shard that waited for the coordinator says nothing of the storage. */
static void adjust_slots(struct crew *crew, const struct assignment *assignment, struct overlap_mark before)
{
    size_t most = shards_while_waiting(&crew->resources, weight_of(assignment));
    size_t slots = MAX_OF(overlap_threads_wanted(before, crew->resources.threads, most), crew->resources.threads);
    pthread_mutex_lock(&crew->lock);
    if (slots != crew->slots && !assignment->lacked_credit && !assignment->is_cancelled) {
        crew->slots = slots;
        link_send(crew->link, 0, &(struct message){SAY_SLOTS, assignment->order.session, .slots = (int64_t)slots});
    }
    pthread_mutex_unlock(&crew->lock);
}

static void map_shard(struct crew *crew, struct assignment *assignment, struct arena *arena, struct arena *map_arena,
                      bool is_cancelled)
{
    const struct shared_wave *wave = assignment->wave;
    size_t threads = MAX_OF(MIN_OF((size_t)assignment->order.threads, crew->resources.threads), (size_t)1);
    struct workplace workplace = {arena, threads, crew->resources.scratch_folder, wave->cache, map_arena};
    struct overlap_mark before = overlap_mark();
    struct error error;
    bool ok =
        is_cancelled || (roots_admit_rank(assignment->arena, crew->roots, assignment->shard.location, &error) &&
                         shard_run(&wave->wave, &assignment->shard, &workplace, send_partial, assignment, &error));
    adjust_slots(crew, assignment, before);
    /* A worker that is told to stop says so itself, and its shards go to others. */
    if (!interrupt_pending())
        link_send(crew->link, 0,
                  &(struct message){SAY_DONE, assignment->order.session, .lease = assignment->order.lease,
                                    .text = ok ? NULL : error.message});
}

/* Shards run side by side only as far as the memory allows, by the same measure as in one process. */
static struct assignment *next_assignment(const struct crew *crew)
{
    struct assignment *next = crew->assignments;
    while (next && next->is_started)
        next = next->next;
    if (!next || crew->running >= crew->slots)
        return NULL;
    return !crew->running || crew->running_bytes + weight_of(next) <= crew->resources.memory_bytes ? next : NULL;
}

static void *work(void *argument);

/* With the lock held. Returns 0 or an error number. */
static int add_thread(struct crew *crew)
{
    pthread_t thread;
    int failure = pthread_create(&thread, NULL, work, crew);
    if (!failure)
        ARENA_PUSH(crew->arena, crew->threads, crew->thread_count, thread);
    return failure;
}

/* With the lock held. Where the system refuses a thread, the others do its share. */
static void call_for_thread(struct crew *crew)
{
    if (crew->is_stopping || !next_assignment(crew))
        return;
    if (crew->running == crew->thread_count)
        add_thread(crew);
    else
        pthread_cond_signal(&crew->has_work);
}

static void remove_assignment(struct crew *crew, struct assignment *assignment)
{
    struct assignment **at = &crew->assignments;
    while (*at != assignment)
        at = &(*at)->next;
    *at = assignment->next;
    release_wave(assignment->wave);
    arena_destroy(assignment->arena);
}

static void *work(void *argument)
{
    struct crew *crew = argument;
    struct arena *arena = arena_temporary(crew->memory), *map_arena = arena_temporary(crew->memory);
    pthread_mutex_lock(&crew->lock);
    while (!crew->is_stopping) {
        struct assignment *assignment = next_assignment(crew);
        if (!assignment) {
            pthread_cond_wait(&crew->has_work, &crew->lock);
            continue;
        }
        bool is_cancelled = assignment->is_cancelled;
        assignment->is_started = true;
        crew->running++;
        crew->running_bytes += weight_of(assignment);
        call_for_thread(crew);
        pthread_mutex_unlock(&crew->lock);
        if (assignment->wave)
            map_shard(crew, assignment, arena, map_arena, is_cancelled);
        else
            list_ranks(crew, assignment);
        pthread_mutex_lock(&crew->lock);
        crew->running--;
        crew->running_bytes -= weight_of(assignment);
        remove_assignment(crew, assignment);
    }
    pthread_cond_broadcast(&crew->has_news);
    pthread_mutex_unlock(&crew->lock);
    arena_destroy(map_arena);
    arena_destroy(arena);
    return NULL;
}

struct crew *crew_create(struct link *link, const char *recipe_path, const struct roots *roots,
                         const struct resources *resources, struct error *error)
{
    struct arena *arena = arena_create();
    struct crew *crew = ARENA_NEW(arena, struct crew);
    *crew = (struct crew){arena, link, recipe_path, roots, *resources, .slots = resources->threads};
    crew->memory = overflowing_arena(arena, resources->scratch_folder, resources->memory_bytes);
    pthread_mutex_init(&crew->lock, NULL);
    pthread_cond_init(&crew->has_work, NULL);
    pthread_cond_init(&crew->has_news, NULL);
    pthread_mutex_lock(&crew->lock);
    int failure = add_thread(crew);
    pthread_mutex_unlock(&crew->lock);
    if (!failure)
        return crew;
    error_errno(error, failure, "cannot start a thread");
    arena_destroy(arena);
    return NULL;
}

void crew_forget(struct crew *crew)
{
    pthread_mutex_lock(&crew->lock);
    for (struct assignment *assignment = crew->assignments, *next; assignment; assignment = next) {
        next = assignment->next;
        assignment->is_cancelled = true;
        if (!assignment->is_started)
            remove_assignment(crew, assignment);
    }
    release_wave(crew->wave);
    crew->wave = NULL;
    crew->slots = crew->resources.threads;
    pthread_cond_broadcast(&crew->has_news);
    pthread_mutex_unlock(&crew->lock);
}

bool crew_destroy(struct crew *crew)
{
    enum { MOMENT_NS = 200000000, SECOND_NS = 1000000000 };
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_sec += (end.tv_nsec + MOMENT_NS) / SECOND_NS;
    end.tv_nsec = (end.tv_nsec + MOMENT_NS) % SECOND_NS;
    crew_forget(crew);
    pthread_mutex_lock(&crew->lock);
    crew->is_stopping = true;
    pthread_cond_broadcast(&crew->has_work);
    while (crew->running && !pthread_cond_timedwait(&crew->has_news, &crew->lock, &end)) {
    }
    bool is_idle = !crew->running;
    pthread_mutex_unlock(&crew->lock);
    if (!is_idle)
        return false;
    for (size_t i = 0; i < crew->thread_count; i++)
        pthread_join(crew->threads[i], NULL);
    arena_destroy(crew->arena);
    return true;
}

static bool take_wave(struct crew *crew, const struct message *message, struct error *error)
{
    struct arena *arena = arena_create();
    struct shared_wave *wave = ARENA_NEW(arena, struct shared_wave);
    *wave = (struct shared_wave){arena, .users = 1};
    const char *bytes = arena_copy(arena, message->bytes, message->size, 1);
    if (!wave_decode(arena, crew->recipe_path, bytes, message->size, &wave->wave, error) ||
        !roots_admit_wave(arena, crew->roots, &wave->wave, error) ||
        !(path_exists(wave->wave.job->root) ||
          error_set(error, "it cannot see %s (if each node has its own disk, add --node_local)",
                    wave->wave.job->root))) {
        arena_destroy(arena);
        return false;
    }
    wave->cache = cache_open(arena, &crew->resources, &wave->wave);
    pthread_mutex_lock(&crew->lock);
    release_wave(crew->wave);
    crew->wave = wave;
    pthread_mutex_unlock(&crew->lock);
    return true;
}

static bool take_assignment(struct crew *crew, const struct message *message, struct error *error)
{
    struct arena *arena = arena_create();
    struct assignment *assignment = ARENA_NEW(arena, struct assignment);
    *assignment = (struct assignment){NULL, arena, crew, *message, message->type == SAY_SHARD ? crew->wave : NULL};
    assignment->order.text = message->text ? arena_strdup(arena, message->text) : NULL;
    bool ok = message->type == SAY_LIST && message->text;
    if (assignment->wave) {
        struct wire_reader reader = wire_open(arena, message->bytes, message->size, &ok);
        assignment->shard = shard_parse(arena, &reader, &crew->wave->wave);
    }
    if (!ok) {
        arena_destroy(arena);
        return error_set(error, "the coordinator sent a malformed assignment");
    }
    pthread_mutex_lock(&crew->lock);
    struct assignment **end = &crew->assignments;
    while (*end)
        end = &(*end)->next;
    *end = assignment;
    if (assignment->wave)
        assignment->wave->users++;
    call_for_thread(crew);
    pthread_mutex_unlock(&crew->lock);
    return true;
}

bool crew_take(struct crew *crew, const struct message *message, struct error *error)
{
    if (message->type == SAY_WAVE)
        return take_wave(crew, message, error);
    if (message->type == SAY_LIST || message->type == SAY_SHARD)
        return take_assignment(crew, message, error);
    pthread_mutex_lock(&crew->lock);
    for (struct assignment *assignment = crew->assignments; assignment; assignment = assignment->next) {
        struct message *order = &assignment->order;
        if (assignment->wave && order->session == message->session && order->lease == message->lease) {
            order->credit_bytes = MIN_OF(order->credit_bytes + message->credit_bytes, INT64_MAX / 4);
            assignment->is_cancelled |= message->type == SAY_CANCEL;
        }
    }
    pthread_cond_broadcast(&crew->has_news);
    pthread_mutex_unlock(&crew->lock);
    return true;
}
