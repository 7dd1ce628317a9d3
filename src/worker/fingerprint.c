#include "worker/fingerprint.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "profile/chip.h"
#include "profile/search.h"
#include "worker/orders.h"

enum { DEEPEST = 8 };

struct fingerprint fingerprint_of_bytes(const void *bytes, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return (struct fingerprint){hash.low64, hash.high64};
}

static bool ends_with(const char *name, const char *suffix)
{
    size_t size = strlen(name), suffix_size = strlen(suffix);
    return size >= suffix_size && !strcmp(name + size - suffix_size, suffix);
}

/* Two writes can fall in one tick of a file system's clock, but SQLite counts each in the file's header. */
static void add_file(struct wire *wire, const char *path)
{
    enum { COUNTER_AT = 24 };
    struct stat status = {0};
    uint32_t counter = 0;
    int fd = ends_with(path, ".db") ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    wire_int(wire, fd >= 0 ? fstat(fd, &status) : stat(path, &status));
    if (fd >= 0) {
        fd_read_at(fd, &counter, sizeof counter, COUNTER_AT);
        close(fd);
    }
    wire_int(wire, status.st_size);
    wire_int(wire, status.st_mtim.tv_sec);
    wire_int(wire, status.st_mtim.tv_nsec);
    wire_int(wire, counter);
}

static void add_folder(struct wire *wire, const char *path, size_t levels_below)
{
    struct arena *arena = wire->buffer.arena;
    struct folder_entry *entries;
    size_t count;
    struct error ignored;
    wire_int(wire, folder_list(arena, path, &entries, &count, &ignored));
    for (const struct folder_entry *entry = entries; count; entry++, count--) {
        /* Readers of a database in WAL mode write to its -shm file. */
        if (entry->name[0] == '.' || ends_with(entry->name, "-shm") || !strcmp(entry->name, RESULTS_FOLDER))
            continue;
        wire_string(wire, entry->name);
        if (!entry->is_folder)
            add_file(wire, path_join(arena, path, entry->name));
        else if (levels_below)
            add_folder(wire, path_join(arena, path, entry->name), levels_below - 1);
    }
    wire_string(wire, NULL);
}

struct fingerprint fingerprint_of_task(struct arena *arena, const struct job *job, const struct task *task)
{
    struct wire wire;
    wire_init(&wire, arena);
    task_write(&wire, job, task);
    for (const struct setting *flag = task->flags->items; flag < task->flags->items + task->flags->count; flag++)
        if (flag->flag->kind == FLAG_PATH && flag->value)
            add_file(&wire, flag->value);
    return fingerprint_of_bytes(wire.buffer.bytes, wire.buffer.size);
}

/* Text and raw ranks are read from anywhere below their folder. A database rank is not read from the raw records that
 * lie below it, which can be thousands of files, nor a PyPTO run from its compiler's dumps. */
static void add_rank_files(struct wire *wire, const struct location *location)
{
    struct arena *arena = wire->buffer.arena;
    bool is_loose_file = location->form == FORM_TEXT && !path_exists(path_join(arena, location->path, "."));
    if (location->layout == LAYOUT_MSMONITOR || is_loose_file) {
        add_file(wire, location->path);
        add_file(wire, arena_printf(arena, "%s-wal", location->path));
        return;
    }
    add_folder(wire, location->path, location->form == FORM_DATABASE || location->layout == LAYOUT_PYPTO ? 0 : DEEPEST);
    const char *files[] = {location->database, location->analysis}, *listed = location->path;
    for (size_t i = 0; location->form == FORM_DATABASE && i < COUNT_OF(files); i++) {
        const char *folder = files[i] ? path_parent(arena, files[i]) : listed;
        if (strcmp(folder, listed) != 0)
            add_folder(wire, listed = folder, 0);
    }
}

struct fingerprint fingerprint_of_shard(struct arena *arena, const struct job *job, const struct shard *shard)
{
    const struct location *location = shard->location;
    const char *relative = path_below(location->path, job->root);
    struct wire wire;
    wire_init(&wire, arena);
    wire_string(&wire, relative ? relative : location->path);
    wire_int(&wire, location->rank);
    wire_int(&wire, location->form);
    wire_int(&wire, (int64_t)shard->piece);
    add_rank_files(&wire, location);
    return fingerprint_of_bytes(wire.buffer.bytes, wire.buffer.size);
}

struct fingerprint fingerprint_with_chip(struct arena *arena, struct fingerprint shard, const struct location *location)
{
    const char *path = chip_file(arena, location);
    struct wire wire;
    wire_init(&wire, arena);
    fingerprint_write(&wire, shard);
    if (path)
        add_file(&wire, path);
    return fingerprint_of_bytes(wire.buffer.bytes, wire.buffer.size);
}

void fingerprint_write(struct wire *wire, struct fingerprint fingerprint)
{
    memcpy(wire_binary(wire, sizeof fingerprint), &fingerprint, sizeof fingerprint);
}
