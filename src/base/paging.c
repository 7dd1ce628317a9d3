#include "base/paging.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "base/machine.h"

struct mapping {
    struct mapping *next;
    void *start;
    size_t size;
};

struct pager {
    struct block_source source;
    const char *pattern;  /* for mkostemp */
    uint64_t plain_bytes; /* blocks are plain memory while the process is smaller than this */
    uint64_t high_bytes;  /* above this, the files' pages are handed back */
    struct arena *arena;
    pthread_mutex_t lock;
    struct mapping *mappings;
    pthread_t watcher;
    bool has_watcher;
    atomic_bool is_over;
};

/* Dropping the pages of a shared mapping loses nothing, so it needs no word with the threads that use them. A few
 * pages are left alone: where other memory fills the budget, dropping those would only slow the work. */
static void *watch(void *context)
{
    struct pager *pager = context;
    while (!pager->is_over) {
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
        struct residence now = machine_residence();
        if (now.all_bytes < pager->high_bytes || now.mapped_bytes < pager->high_bytes / 4)
            continue;
        pthread_mutex_lock(&pager->lock);
        for (const struct mapping *mapping = pager->mappings; mapping; mapping = mapping->next)
            madvise(mapping->start, mapping->size, MADV_DONTNEED);
        pthread_mutex_unlock(&pager->lock);
    }
    return NULL;
}

/* The room is claimed at once: a full disk must not turn up later, as a fault on some page. */
static void *map_block(struct block_source *source, size_t size)
{
    struct pager *pager = (struct pager *)source;
    if (pager->plain_bytes && machine_residence().all_bytes + size < pager->plain_bytes)
        return NULL;
    char *path = strdup(pager->pattern);
    int fd = path ? mkostemp(path, O_CLOEXEC) : -1;
    if (fd >= 0)
        unlink(path);
    free(path);
    void *start = fd < 0 || posix_fallocate(fd, 0, (off_t)size)
                      ? MAP_FAILED
                      : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (fd >= 0)
        close(fd);
    if (start == MAP_FAILED)
        fatal("no room for %zu MiB more at %s; choose another place with --scratch, or raise --memory", size >> 20,
              pager->pattern);
    struct mapping *mapping = heap_resize(NULL, 1, sizeof *mapping);
    pthread_mutex_lock(&pager->lock);
    *mapping = (struct mapping){pager->mappings, start, size};
    pager->mappings = mapping;
    pager->has_watcher = pager->has_watcher || !pthread_create(&pager->watcher, NULL, watch, pager);
    pthread_mutex_unlock(&pager->lock);
    return start;
}

static void unmap_block(struct block_source *source, void *block, size_t size)
{
    struct pager *pager = (struct pager *)source;
    pthread_mutex_lock(&pager->lock);
    struct mapping **link = &pager->mappings;
    while (*link && (*link)->start != block)
        link = &(*link)->next;
    struct mapping *mapping = *link;
    if (mapping)
        *link = mapping->next;
    munmap(block, size);
    pthread_mutex_unlock(&pager->lock);
    free(mapping);
}

static void release_pager(void *resource)
{
    struct pager *pager = resource;
    pager->is_over = true;
    if (pager->has_watcher)
        pthread_join(pager->watcher, NULL);
    arena_destroy(pager->arena);
    pthread_mutex_destroy(&pager->lock);
}

static struct arena *create(struct arena *owner, const char *scratch_folder, uint64_t plain_bytes, uint64_t high_bytes)
{
    struct pager *pager = ARENA_NEW(owner, struct pager);
    pager->source = (struct block_source){map_block, unmap_block};
    pager->pattern = arena_printf(owner, "%s/msprof-cluster-XXXXXX", scratch_folder);
    pager->plain_bytes = plain_bytes;
    pager->high_bytes = high_bytes;
    pthread_mutex_init(&pager->lock, NULL);
    pager->arena = arena_create_from(&pager->source);
    arena_defer(owner, release_pager, pager);
    return pager->arena;
}

/* The watcher starts well below the budget, as the threads go on while it looks away. */
struct arena *paged_arena(struct arena *owner, const char *scratch_folder, uint64_t budget_bytes)
{
    return create(owner, scratch_folder, 0, budget_bytes / 2);
}

struct arena *overflowing_arena(struct arena *owner, const char *scratch_folder, uint64_t budget_bytes)
{
    enum { LEAST_BUDGET = 128 << 20 }; /* in less, the work would be all page faults */
    budget_bytes = MAX_OF(budget_bytes, (uint64_t)LEAST_BUDGET);
    return create(owner, scratch_folder, budget_bytes / 2, budget_bytes / 4 * 3);
}
