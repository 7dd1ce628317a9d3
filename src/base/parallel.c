#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/arena.h"

struct work {
    parallel_task *task;
    void *context;
    size_t count;
    atomic_size_t next;
};

struct helper {
    pthread_t id;
    struct work *work;
    size_t thread;
};

static void *take_tasks(void *argument)
{
    const struct helper *helper = argument;
    struct work *work = helper->work;
    for (size_t index; (index = atomic_fetch_add(&work->next, 1)) < work->count;)
        work->task(work->context, index, helper->thread);
    return NULL;
}

void parallel_for(size_t threads, size_t count, parallel_task *task, void *context)
{
    struct work work = {task, context, count, 0};
    threads = MAX_OF(MIN_OF(threads, count), (size_t)1);
    struct helper *helpers = heap_resize(NULL, threads, sizeof *helpers);
    helpers[0] = (struct helper){.work = &work};
    size_t started = 1;
    for (; started < threads; started++) {
        helpers[started] = (struct helper){.work = &work, .thread = started};
        if (pthread_create(&helpers[started].id, NULL, take_tasks, &helpers[started]))
            break;
    }
    take_tasks(&helpers[0]);
    while (--started)
        pthread_join(helpers[started].id, NULL);
    free(helpers);
}
