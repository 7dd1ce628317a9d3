#include "worker/cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/bisect.h"
#include "worker/pack.h"

#define SUFFIX ".pack"

/* The folder is trimmed whenever this process has added this fraction of the limit. */
enum { TRIMS_A_LIMIT = 8, BLOCK_BYTES = 4096 };

struct old_pack {
    const char *path;
    atomic_bool is_used;
};

struct entry {
    struct pack_record record;
    struct old_pack *pack;
};

struct shelf {
    const char *prefix;    /* of its packs' names; NULL for a task that is never cached */
    struct entry *entries; /* ordered by `lows` */
    int64_t *lows;         /* the low half of each one's key */
    size_t count;
    pthread_mutex_t lock; /* of this process's pack */
    char *new_path;
    int fd; /* -1 until something is added */
};

struct cache {
    const char *folder;
    uint64_t limit_bytes;
    int64_t opened_ns; /* on the coarse clock, which files' times follow */
    struct shelf shelves[MOST_TASKS];
    atomic_bool is_full;
    pthread_mutex_t lock; /* of what follows */
    struct arena *scratch;
    uint64_t untrimmed_bytes;
};

struct aged_pack {
    const char *path;
    struct timespec used_at;
    uint64_t size_bytes;
};

static int64_t nanoseconds(struct timespec time)
{
    return MIN_OF(time.tv_sec, INT64_MAX / 2000000000) * 1000000000 + time.tv_nsec;
}

static int64_t coarse_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return nanoseconds(now);
}

static bool is_pack(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && !strcmp(dot, SUFFIX) && strspn(name, "0123456789abcdef") == 2 * sizeof(struct fingerprint);
}

static int compare_newest_first(const void *first, const void *second)
{
    struct timespec a = ((const struct aged_pack *)first)->used_at, b = ((const struct aged_pack *)second)->used_at;
    return a.tv_sec != b.tv_sec ? (a.tv_sec < b.tv_sec ? 1 : -1) : (a.tv_nsec < b.tv_nsec) - (a.tv_nsec > b.tv_nsec);
}

/* Removes the packs used longest ago. A run that outgrows the cache stops adding, so as not to evict its own. */
static void trim(struct cache *cache)
{
    struct arena *arena = cache->scratch;
    struct folder_entry *entries;
    struct aged_pack *packs = NULL;
    size_t entry_count, count = 0;
    struct error ignored;
    folder_list(arena, cache->folder, &entries, &entry_count, &ignored);
    for (size_t i = 0; i < entry_count; i++) {
        const char *path = path_join(arena, cache->folder, entries[i].name);
        struct stat status;
        if (is_pack(entries[i].name) && !stat(path, &status))
            ARENA_PUSH(arena, packs, count,
                       (struct aged_pack){path, status.st_mtim, (uint64_t)status.st_size + BLOCK_BYTES});
    }
    if (count)
        qsort(packs, count, sizeof *packs, compare_newest_first);
    uint64_t kept_bytes = 0, ours_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        ours_bytes += nanoseconds(packs[i].used_at) >= cache->opened_ns ? packs[i].size_bytes : 0;
        if (kept_bytes + packs[i].size_bytes > cache->limit_bytes)
            unlink(packs[i].path);
        else
            kept_bytes += packs[i].size_bytes;
    }
    if (ours_bytes > cache->limit_bytes - 2 * (cache->limit_bytes / TRIMS_A_LIMIT))
        cache->is_full = true;
    cache->untrimmed_bytes = 0;
    arena_reset(arena);
}

static void destroy(void *resource)
{
    struct cache *cache = resource;
    for (size_t i = 0; i < MOST_TASKS; i++)
        if (cache->shelves[i].prefix && cache->shelves[i].fd >= 0)
            close(cache->shelves[i].fd);
    if (cache->untrimmed_bytes)
        trim(cache);
    pthread_mutex_destroy(&cache->lock);
}

static int compare_keys(const void *first, const void *second)
{
    int64_t a = (int64_t)((const struct entry *)first)->record.key.low;
    int64_t b = (int64_t)((const struct entry *)second)->record.key.low;
    return (a > b) - (a < b);
}

static void order_entries(struct arena *arena, struct shelf *shelf)
{
    if (shelf->count)
        qsort(shelf->entries, shelf->count, sizeof *shelf->entries, compare_keys);
    shelf->lows = ARENA_ARRAY(arena, int64_t, shelf->count);
    for (size_t i = 0; i < shelf->count; i++)
        shelf->lows[i] = (int64_t)shelf->entries[i].record.key.low;
}

static void index_pack(struct arena *arena, struct shelf *shelf, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return;
    struct old_pack *pack = ARENA_NEW(arena, struct old_pack);
    pack->path = path;
    size_t count;
    const struct pack_record *records = pack_list(arena, fd, &count);
    for (size_t i = 0; i < count; i++)
        ARENA_PUSH(arena, shelf->entries, shelf->count, (struct entry){records[i], pack});
    close(fd);
}

/* A reader can change with no recipe's version changing, so another build of the program starts afresh. */
static const char *prefix_of(struct arena *arena, const struct wave *wave, size_t task)
{
    struct stat program = {0};
    stat("/proc/self/exe", &program);
    struct fingerprint of_task = fingerprint_of_task(arena, wave->job, &wave->tasks[task]);
    uint64_t facts[] = {of_task.low, of_task.high, (uint64_t)program.st_size, (uint64_t)program.st_mtime};
    struct fingerprint whole = fingerprint_of_bytes(facts, sizeof facts);
    return arena_printf(arena, "%016" PRIx64 "%016" PRIx64 "-", whole.high, whole.low);
}

struct cache *cache_open(struct arena *arena, const struct resources *resources, const struct wave *wave)
{
    if (!resources->cache_folder || wave->skips_cache)
        return NULL;
    struct cache *cache = ARENA_NEW(arena, struct cache);
    *cache =
        (struct cache){resources->cache_folder, resources->cache_bytes, coarse_now_ns(), .scratch = arena_child(arena)};
    pthread_mutex_init(&cache->lock, NULL);
    arena_defer(arena, destroy, cache);
    struct folder_entry *files;
    size_t count;
    struct error ignored;
    if (!folder_list(arena, cache->folder, &files, &count, &ignored) &&
        folder_create(path_parent(arena, cache->folder), &ignored))
        mkdir(cache->folder, 0700);
    for (size_t task = 0; task < wave->task_count; task++) {
        if (task_round(&wave->tasks[task])->writes_files)
            continue;
        struct shelf *shelf = &cache->shelves[task];
        *shelf = (struct shelf){prefix_of(arena, wave, task), .lock = PTHREAD_MUTEX_INITIALIZER, .fd = -1};
        shelf->new_path = arena_printf(arena, "%s/%sXXXXXX" SUFFIX, cache->folder, shelf->prefix);
        for (size_t i = 0; i < count; i++)
            if (!strncmp(files[i].name, shelf->prefix, strlen(shelf->prefix)))
                index_pack(arena, shelf, path_join(arena, cache->folder, files[i].name));
        order_entries(arena, shelf);
    }
    return cache;
}

static const char *read_entry(struct arena *arena, const struct entry *entry)
{
    int fd = open(entry->pack->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return NULL;
    const char *bytes = pack_read(arena, fd, &entry->record);
    if (bytes && !atomic_exchange(&entry->pack->is_used, true))
        futimens(fd, NULL);
    close(fd);
    return bytes;
}

const char *cache_find(struct cache *cache, struct arena *arena, size_t task, struct fingerprint shard, size_t *size)
{
    const struct shelf *shelf = &cache->shelves[task];
    size_t at = ints_count_at_most(shelf->lows, shelf->count, (int64_t)shard.low);
    /* A damaged entry stays in its pack, beside the one that replaced it. */
    while (at-- && fingerprint_equal(shelf->entries[at].record.key, shard)) {
        const char *bytes = read_entry(arena, &shelf->entries[at]);
        *size = shelf->entries[at].record.size;
        if (bytes)
            return bytes;
    }
    return NULL;
}

void cache_add(struct cache *cache, size_t task, struct fingerprint shard, const char *bytes, size_t size)
{
    struct shelf *shelf = &cache->shelves[task];
    if (!shelf->prefix || cache->is_full || size > cache->limit_bytes / TRIMS_A_LIMIT)
        return;
    pthread_mutex_lock(&shelf->lock);
    if (shelf->fd < 0 && !cache->is_full)
        shelf->fd = mkostemps(shelf->new_path, strlen(SUFFIX), O_CLOEXEC);
    if (shelf->fd < 0 || !pack_append(shelf->fd, shard, bytes, size))
        cache->is_full = true;
    pthread_mutex_unlock(&shelf->lock);
    pthread_mutex_lock(&cache->lock);
    if ((cache->untrimmed_bytes += size) >= cache->limit_bytes / TRIMS_A_LIMIT)
        trim(cache);
    pthread_mutex_unlock(&cache->lock);
}
