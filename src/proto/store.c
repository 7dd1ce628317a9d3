#include "proto/store.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/machine.h"

struct spilled {
    struct partial *partial;
    uint64_t offset;
};

struct mapping {
    char *start;
    size_t size;
};

/* What one caller of store_add allocates from, so that parsing and copying need no lock. */
struct lane {
    struct lane *next;
    struct arena *kept, *scratch;
};

struct store {
    pthread_mutex_t lock;
    struct arena *arena;
    struct lane *idle_lanes;
    uint64_t budget_bytes, held_bytes, spilled_bytes;
    const char *scratch_folder;
    int fd; /* of the file being filled, or -1 */
    uint64_t file_size;
    struct spilled *unsettled;
    size_t unsettled_count;
    struct mapping *mappings;
    size_t mapping_count;
};

static void destroy(void *resource)
{
    struct store *store = resource;
    for (size_t i = 0; i < store->mapping_count; i++)
        munmap(store->mappings[i].start, store->mappings[i].size);
    if (store->fd >= 0)
        close(store->fd);
    pthread_mutex_destroy(&store->lock);
    arena_destroy(store->arena);
}

struct store *store_create(struct arena *arena, uint64_t budget_bytes, const char *scratch_folder)
{
    struct store *store = ARENA_NEW(arena, struct store);
    *store = (struct store){
        .arena = arena_temporary(arena), .budget_bytes = budget_bytes, .scratch_folder = scratch_folder, .fd = -1};
    pthread_mutex_init(&store->lock, NULL);
    arena_defer(arena, destroy, store);
    return store;
}

bool scratch_error(const char *folder, struct error *error)
{
    return error_errno(error, errno, "cannot spill to %s (give --scratch another folder, or raise --memory)", folder);
}

int scratch_open(const char *folder)
{
    int fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (fd >= 0)
        return fd;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/msprof-cluster-XXXXXX", folder);
    if ((fd = mkostemp(path, O_CLOEXEC)) >= 0)
        unlink(path);
    return fd;
}

static bool spill(struct store *store, struct partial *partial, struct error *error)
{
    pthread_mutex_lock(&store->lock);
    if (store->fd < 0)
        store->fd = scratch_open(store->scratch_folder);
    int fd = store->fd;
    bool ok = fd >= 0 || scratch_error(store->scratch_folder, error);
    uint64_t offset = store->file_size;
    store->file_size += partial->size;
    store->spilled_bytes += partial->size;
    ARENA_PUSH(store->arena, store->unsettled, store->unsettled_count, (struct spilled){partial, offset});
    pthread_mutex_unlock(&store->lock);
    return ok &&
           (fd_write_at(fd, partial->bytes, partial->size, offset) || scratch_error(store->scratch_folder, error));
}

struct partial *store_add(struct store *store, const char *bytes, size_t size, struct error *error)
{
    pthread_mutex_lock(&store->lock);
    struct lane *lane = store->idle_lanes;
    if (!lane)
        *(lane = ARENA_NEW(store->arena, struct lane)) =
            (struct lane){NULL, arena_child(store->arena), arena_child(store->arena)};
    store->idle_lanes = lane->next;
    bool fits = store->held_bytes + size <= store->budget_bytes;
    store->held_bytes += fits ? size : 0;
    pthread_mutex_unlock(&store->lock);

    struct partial *partial = ARENA_NEW(lane->kept, struct partial);
    bool ok = partial_parse(lane->kept, lane->scratch, bytes, size, partial, error);
    arena_reset(lane->scratch);
    if (!ok)
        error->kind = ERROR_LACKING;
    else if (fits)
        partial->bytes = arena_copy(lane->kept, bytes, size, 1);
    else
        ok = spill(store, partial, error);

    pthread_mutex_lock(&store->lock);
    lane->next = store->idle_lanes;
    store->idle_lanes = lane;
    pthread_mutex_unlock(&store->lock);
    return ok ? partial : NULL;
}

/* Unlike an input, this file cannot shrink under us, so it is safe to map. */
bool store_settle(struct store *store, struct error *error)
{
    if (!store->unsettled_count)
        return true;
    struct mapping mapping = {mmap(NULL, store->file_size, PROT_READ, MAP_SHARED, store->fd, 0), store->file_size};
    if (mapping.start == MAP_FAILED)
        return scratch_error(store->scratch_folder, error);
    ARENA_PUSH(store->arena, store->mappings, store->mapping_count, mapping);
    for (size_t i = 0; i < store->unsettled_count; i++)
        store->unsettled[i].partial->bytes = mapping.start + store->unsettled[i].offset;
    int status = close(store->fd);
    store->fd = -1;
    store->file_size = store->unsettled_count = 0;
    return !status || scratch_error(store->scratch_folder, error);
}

void store_release_pages(const struct store *store)
{
    enum { LEAST_BYTES = 16 << 20 }; /* about twice what the program's own code takes */
    if (!store->mapping_count || machine_residence().mapped_bytes < MAX_OF(store->budget_bytes, (uint64_t)LEAST_BYTES))
        return;
    for (size_t i = 0; i < store->mapping_count; i++)
        madvise(store->mappings[i].start, store->mappings[i].size, MADV_DONTNEED);
}

uint64_t store_spilled_bytes(const struct store *store)
{
    return store->spilled_bytes;
}
