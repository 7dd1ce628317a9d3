#include "base/overlap.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <time.h>

#include "base/arena.h"
#include "base/machine.h"

enum { MOST_WAITING = 64, FILES_KEPT_FREE = 32, FILES_A_TASK = 4 };

struct slot {
    struct work *work;
    pthread_t id;
    bool is_running, is_joinable;
};

struct work {
    parallel_task *task;
    void *context;
    size_t count, threads, most_threads;
    atomic_size_t next;
    pthread_mutex_t lock; /* of the rest */
    pthread_cond_t has_shrunk;
    struct slot *slots; /* the first is the caller's */
    size_t running;
};

size_t overlap_most_threads(size_t threads)
{
    struct rlimit files;
    size_t most = MAX_OF(threads, (size_t)MOST_WAITING);
    if (getrlimit(RLIMIT_NOFILE, &files))
        return threads;
    return files.rlim_cur < FILES_KEPT_FREE + FILES_A_TASK
               ? 1
               : MIN_OF(most, (size_t)(files.rlim_cur - FILES_KEPT_FREE) / FILES_A_TASK);
}

int64_t thread_sleeps(void)
{
    struct rusage usage;
    return getrusage(RUSAGE_THREAD, &usage) ? 0 : usage.ru_nvcsw;
}

struct overlap_mark overlap_mark(void)
{
    struct timespec cpu;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
    return (struct overlap_mark){clock_monotonic_ns(), cpu.tv_sec * 1000000000 + cpu.tv_nsec, thread_sleeps()};
}

/* A single sleep is as likely a lock or a page fault as a read. */
size_t overlap_threads_wanted(struct overlap_mark before, size_t threads, size_t most_threads)
{
    struct overlap_mark after = overlap_mark();
    int64_t stretch = (after.wall_ns - before.wall_ns) / (after.cpu_ns - before.cpu_ns + 1);
    if (after.sleeps - before.sleeps < 2 || stretch < 2)
        return MIN_OF(threads, most_threads);
    return MIN_OF(threads * (size_t)MIN_OF(stretch, (int64_t)MOST_WAITING), most_threads);
}

static void *take_tasks(void *argument);

/* With the lock held. Where the system refuses a thread, the others do its share. */
static void grow(struct work *work, size_t wanted)
{
    for (struct slot *slot = work->slots; slot < work->slots + wanted && work->next < work->count; slot++) {
        if (slot->is_running)
            continue;
        if (slot->is_joinable)
            pthread_join(slot->id, NULL);
        slot->is_running = slot->is_joinable = !pthread_create(&slot->id, NULL, take_tasks, slot);
        if (!slot->is_running)
            return;
        work->running++;
    }
}

static void *take_tasks(void *argument)
{
    struct slot *slot = argument;
    struct work *work = slot->work;
    size_t thread = (size_t)(slot - work->slots), wanted = work->most_threads;
    for (size_t index; thread < wanted && (index = atomic_fetch_add(&work->next, 1)) < work->count;) {
        struct overlap_mark before = overlap_mark();
        work->task(work->context, index, thread);
        if ((wanted = overlap_threads_wanted(before, work->threads, work->most_threads)) > work->threads) {
            pthread_mutex_lock(&work->lock);
            grow(work, wanted);
            pthread_mutex_unlock(&work->lock);
        }
    }
    pthread_mutex_lock(&work->lock);
    slot->is_running = !thread; /* the caller's is never given out */
    work->running--;
    pthread_cond_signal(&work->has_shrunk);
    pthread_mutex_unlock(&work->lock);
    return NULL;
}

void overlap_for(size_t threads, size_t most_threads, size_t count, parallel_task *task, void *context)
{
    most_threads = MIN_OF(most_threads, count);
    if (most_threads <= threads) {
        parallel_for(most_threads, count, task, context);
        return;
    }
    struct arena *arena = arena_create();
    struct work work = {task,
                        context,
                        count,
                        MAX_OF(threads, (size_t)1),
                        most_threads,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .has_shrunk = PTHREAD_COND_INITIALIZER,
                        .slots = ARENA_ARRAY(arena, struct slot, most_threads),
                        .running = 1};
    for (size_t i = 0; i < most_threads; i++)
        work.slots[i] = (struct slot){&work, .is_running = !i};
    pthread_mutex_lock(&work.lock);
    grow(&work, work.threads);
    pthread_mutex_unlock(&work.lock);
    take_tasks(work.slots);

    pthread_mutex_lock(&work.lock);
    while (work.running)
        pthread_cond_wait(&work.has_shrunk, &work.lock);
    pthread_mutex_unlock(&work.lock);
    for (size_t i = 0; i < most_threads; i++)
        if (work.slots[i].is_joinable)
            pthread_join(work.slots[i].id, NULL);
    arena_destroy(arena);
}
