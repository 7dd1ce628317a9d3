#include "coordinator/part_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/number.h"
#include "worker/orders.h"

enum { PARTS_FORMAT = 1 };

const char *part_name(struct arena *arena, struct part_id id)
{
    return arena_printf(arena, "round-%lld.part-%lld-of-%lld", (long long)id.round, (long long)id.index,
                        (long long)id.count);
}

static bool take_number(const char **at, const char *before, int64_t *number)
{
    if (strncmp(*at, before, strlen(before)) != 0)
        return false;
    const char *digits = *at + strlen(before);
    *at = digits + strspn(digits, "0123456789");
    return number_parse_int(digits, (size_t)(*at - digits), number);
}

bool part_name_parse(const char *name, struct part_id *id)
{
    return take_number(&name, "round-", &id->round) && take_number(&name, ".part-", &id->index) &&
           take_number(&name, "-of-", &id->count) && !*name && id->index < id->count;
}

struct fingerprint part_heading(struct arena *arena, const struct wave *wave)
{
    struct wire wire;
    wire_init(&wire, arena);
    wire_int(&wire, PARTS_FORMAT);
    wire_string(&wire, MC_VERSION);
    for (size_t task = 0; task < wave->task_count; task++)
        fingerprint_write(&wire, fingerprint_of_task(arena, wave->job, &wave->tasks[task]));
    return fingerprint_of_bytes(wire.buffer.bytes, wire.buffer.size);
}

struct fingerprint part_key(const struct shard *shard, size_t task)
{
    return (struct fingerprint){(uint64_t)shard->location->rank, shard->piece << 8 | task};
}

static int compare_ranks(const void *first, const void *second, void *shards)
{
    const struct shard *a = (struct shard *)shards + *(const size_t *)first;
    const struct shard *b = (struct shard *)shards + *(const size_t *)second;
    if (a->location->rank != b->location->rank)
        return a->location->rank < b->location->rank ? -1 : 1;
    return (a->piece > b->piece) - (a->piece < b->piece);
}

/* Not by size, which a round that writes changes while other tasks of the array are still looking. */
size_t *part_order(struct arena *arena, const struct shard *shards, size_t count)
{
    size_t *order = ARENA_ARRAY(arena, size_t, count);
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, compare_ranks, (void *)shards);
    return order;
}

bool draft_file_open(struct arena *arena, const char *folder, const char *name, struct draft_file *file,
                     struct error *error)
{
    if (!folder_create(folder, error))
        return false;
    char *draft = arena_printf(arena, "%s/.%s.XXXXXX", folder, name);
    *file = (struct draft_file){path_join(arena, folder, name), draft, mkostemp(draft, O_CLOEXEC)};
    return file->fd >= 0 || error_errno(error, errno, "cannot create %s", file->path);
}

bool draft_file_close(struct draft_file *file, bool ok, struct error *error)
{
    if (!ok)
        close(file->fd);
    ok = ok && fd_finish(file->fd, true, file->path, error) &&
         (!rename(file->draft, file->path) || error_errno(error, errno, "cannot create %s", file->path));
    if (!ok)
        unlink(file->draft);
    return ok;
}

bool part_plan_write(struct arena *arena, const struct parts *parts, int64_t round, const struct wave *wave,
                     const struct shard *shards, size_t count, struct error *error)
{
    size_t size;
    const char *bytes = wave_encode(arena, wave, &size);
    struct wire wire;
    wire_init(&wire, arena);
    wire_array(&wire, 4);
    wire_int(&wire, PARTS_FORMAT);
    wire_int(&wire, round);
    memcpy(wire_binary(&wire, size), bytes, size);
    wire_array(&wire, count);
    for (size_t i = 0; i < count; i++)
        shard_write(&wire, &shards[i]);
    struct draft_file file;
    return draft_file_open(arena, parts->folder, PARTS_PLAN, &file, error) &&
           draft_file_close(&file,
                            pack_append(file.fd, parts->run, wire.buffer.bytes, wire.buffer.size) ||
                                error_errno(error, errno, "cannot write %s", file.path),
                            error);
}

bool part_plan_read(struct arena *arena, const struct parts *parts, struct part_plan *plan, struct error *error)
{
    const char *path = path_join(arena, parts->folder, PARTS_PLAN);
    *plan = (struct part_plan){0};
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return errno == ENOENT || error_errno(error, errno, "cannot open %s", path);
    size_t count;
    const struct pack_record *record = pack_list(arena, fd, &count);
    const char *bytes = count ? pack_read(arena, fd, record) : NULL;
    close(fd);
    if (bytes && !fingerprint_equal(record->key, parts->run))
        return error_set(error, "%s is from a run with other flags; give --parts another folder, or remove it", path);
    if (bytes) {
        struct wire_reader reader = wire_open(arena, bytes, record->size, &plan->ok);
        wire_read_int(&reader, PARTS_FORMAT, PARTS_FORMAT);
        plan->round = wire_read_int(&reader, 2, INT32_MAX);
        plan->wave_bytes = wire_read_binary(&reader, &plan->wave_size);
        plan->shards = wire_read_array(&reader);
    }
    return plan->ok || error_set(error, "%s is damaged or of another version; remove it to start over", path);
}
