/* The reduce of a job array: it takes a wave's partials from the part files, and says what is wrong with any. */
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/parallel.h"
#include "coordinator/part_file.h"

struct parts_reducer {
    struct executor executor;
    struct parts parts;
    int64_t round;
};

struct part {
    const char *path;
    struct part_id id;
    double written_ns;
    const char *fault;           /* why none of it can be used */
    struct pack_record *records; /* ordered by key */
    size_t count;
    bool is_cut; /* its records end before the file does */
};

struct replay {
    const struct parts_reducer *reducer;
    const struct wave *wave;
    const struct shard *shards;
    const size_t *order;
    struct receiver *receiver;
    struct part *parts; /* ordered by count and index */
    size_t part_count;
    int64_t array_size;
    bool checks_files;
    struct arena **arenas;
    atomic_bool has_failed;
    struct error *error;
};

static int compare_keys(const void *first, const void *second)
{
    struct fingerprint a = ((const struct pack_record *)first)->key, b = ((const struct pack_record *)second)->key;
    return a.low != b.low ? (a.low < b.low ? -1 : 1) : (a.high > b.high) - (a.high < b.high);
}

static int compare_ids(const void *first, const void *second)
{
    struct part_id a = ((const struct part *)first)->id, b = ((const struct part *)second)->id;
    return a.count != b.count ? (a.count < b.count ? -1 : 1) : (a.index > b.index) - (a.index < b.index);
}

static void index_part(struct arena *arena, struct fingerprint heading, struct part *part)
{
    int fd = open(part->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status = {0};
    if (fd >= 0) {
        part->written_ns = fstat(fd, &status) ? 0 : (double)status.st_mtime * 1e9 + (double)status.st_mtim.tv_nsec;
        part->records = pack_list(arena, fd, &part->count);
        close(fd);
    }
    if (!part->count) {
        part->fault = fd < 0 ? "cannot be opened" : "is damaged";
    } else if (!fingerprint_equal(part->records[0].key, heading)) {
        part->fault = "was made with other flags, other inputs or another version";
    } else {
        const struct pack_record *last = &part->records[part->count - 1];
        part->is_cut = last->offset + last->size != (uint64_t)status.st_size;
        qsort(part->records, part->count, sizeof *part->records, compare_keys);
    }
}

/* Arrays of several sizes may have left files here. The one that wrote last is taken. */
static bool find_parts(struct arena *arena, struct replay *replay)
{
    const char *folder = replay->reducer->parts.folder;
    struct fingerprint heading = part_heading(arena, replay->wave);
    struct folder_entry *entries;
    size_t entry_count;
    if (!folder_list(arena, folder, &entries, &entry_count, replay->error))
        return false;
    for (size_t i = 0; i < entry_count; i++) {
        struct part part = {path_join(arena, folder, entries[i].name)};
        if (!part_name_parse(entries[i].name, &part.id) || part.id.round != replay->reducer->round)
            continue;
        index_part(arena, heading, &part);
        ARENA_PUSH(arena, replay->parts, replay->part_count, part);
    }
    if (!replay->part_count)
        return error_set(replay->error, "%s has no part of round %lld; run `map` first", folder,
                         (long long)replay->reducer->round);
    qsort(replay->parts, replay->part_count, sizeof *replay->parts, compare_ids);
    const struct part *newest = replay->parts;
    for (const struct part *part = replay->parts; part < replay->parts + replay->part_count; part++)
        newest = part->written_ns > newest->written_ns ? part : newest;
    replay->array_size = newest->id.count;
    return true;
}

static const struct pack_record *find_record(const struct part *part, const struct shard *shard, size_t task)
{
    return bsearch(&(struct pack_record){part_key(shard, task)}, part->records, part->count, sizeof *part->records,
                   compare_keys);
}

/* Returns what is wrong with the part, as far as this shard goes. */
static const char *replay_records(struct arena *arena, struct replay *replay, const struct part *part, int fd,
                                  size_t number)
{
    const struct shard *shard = &replay->shards[number];
    const struct pack_record *end = find_record(part, shard, SHARD_END);
    struct fingerprint files;
    if (!end)
        return part->is_cut ? "is damaged" : "lacks it (were the ranks or the flags different then?)";
    const char *recorded = end->size == sizeof files ? pack_read(arena, fd, end) : NULL;
    if (!recorded)
        return "is damaged";
    memcpy(&files, recorded, sizeof files);
    if (replay->checks_files && !fingerprint_equal(files, fingerprint_of_shard(arena, replay->wave->job, shard)))
        return "is stale: the rank's files have changed since";
    for (size_t task = 0; task < replay->wave->task_count; task++) {
        if (!(shard->tasks >> task & 1))
            continue;
        const struct pack_record *record = find_record(part, shard, task);
        struct made_partial partial = {task, record ? pack_read(arena, fd, record) : NULL, record ? record->size : 0};
        struct error error = {ERROR_LACKING};
        if (partial.bytes && replay->receiver->accept(replay->receiver, number, &partial, &error))
            continue;
        if (error.kind != ERROR_LACKING && !atomic_exchange(&replay->has_failed, true))
            *replay->error = error;
        return "is damaged";
    }
    return NULL;
}

static void replay_shard(void *context, size_t place, size_t thread)
{
    struct replay *replay = context;
    struct arena *arena = replay->arenas[thread];
    if (replay->has_failed || interrupt_pending())
        return;
    struct part wanted = {.id = {replay->reducer->round, (int64_t)place % replay->array_size, replay->array_size}};
    const struct part *part = bsearch(&wanted, replay->parts, replay->part_count, sizeof wanted, compare_ids);
    const char *fault = part ? part->fault : "is missing";
    if (!fault) {
        int fd = open(part->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        fault = fd < 0 ? "cannot be opened" : replay_records(arena, replay, part, fd, replay->order[place]);
        if (fd >= 0)
            close(fd);
    }
    replay->receiver->finish(replay->receiver, replay->order[place],
                             fault ? arena_printf(arena, "%s %s", part_name(arena, wanted.id), fault) : NULL);
    arena_reset(arena);
}

static bool replay_wave(struct arena *arena, struct replay *replay, size_t count)
{
    size_t threads = MIN_OF(replay->reducer->parts.resources.threads, count);
    if (!find_parts(arena, replay))
        return false;
    replay->order = part_order(arena, replay->shards, count);
    replay->arenas = ARENA_ARRAY(arena, struct arena *, threads);
    for (size_t thread = 0; thread < threads; thread++)
        replay->arenas[thread] = arena_child(arena);
    parallel_for(threads, count, replay_shard, replay);
    return !replay->has_failed && interrupt_check(replay->error);
}

static bool run(struct executor *executor, const struct wave *wave, const struct shard *shards, size_t count,
                struct receiver *receiver, struct error *error)
{
    struct parts_reducer *self = (struct parts_reducer *)executor;
    if (!count)
        return true;
    struct arena *arena = arena_create();
    struct part_plan plan;
    bool ok = part_plan_read(arena, &self->parts, &plan, error);
    int64_t mapped = MAX_OF(plan.round, (int64_t)1);
    if (ok && ++self->round > mapped) {
        executor->is_paused = part_plan_write(arena, &self->parts, self->round, wave, shards, count, error);
        ok = executor->is_paused && error_set(error, "another map goes on from here");
    }
    struct replay replay = {self, wave, shards, .receiver = receiver, .error = error};
    replay.checks_files = self->round == mapped || !self->parts.changes_input;
    ok = ok && replay_wave(arena, &replay, count);
    arena_destroy(arena);
    return ok;
}

struct executor *parts_reducer_create(struct arena *arena, const struct parts *parts)
{
    struct parts_reducer *self = ARENA_NEW(arena, struct parts_reducer);
    *self = (struct parts_reducer){{run}, *parts};
    return &self->executor;
}

int64_t parts_reducer_round(const struct executor *executor)
{
    return ((const struct parts_reducer *)executor)->round;
}

void parts_close(struct arena *arena, const struct parts *parts)
{
    unlink(path_join(arena, parts->folder, PARTS_PLAN));
}
