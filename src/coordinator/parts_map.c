/* One task of a job array: its share of a wave, on threads, into a part file. */
#include <errno.h>
#include <pthread.h>

#include "coordinator/part_file.h"
#include "worker/orders.h"

struct part_writer {
    struct receiver receiver;
    pthread_mutex_t lock;
    const struct shard *shards;
    struct draft_file file;
};

struct parts_mapper {
    struct executor executor;
    struct arena *arena;
    struct parts parts;
    struct part_id id;
};

static bool append(struct part_writer *writer, struct fingerprint key, const void *bytes, size_t size,
                   struct error *error)
{
    pthread_mutex_lock(&writer->lock);
    bool ok = pack_append(writer->file.fd, key, bytes, size) ||
              error_errno(error, errno, "cannot write %s", writer->file.path);
    pthread_mutex_unlock(&writer->lock);
    return ok;
}

static bool write_partial(struct receiver *receiver, size_t shard, const struct made_partial *partial,
                          struct error *error)
{
    struct part_writer *writer = (struct part_writer *)receiver;
    return append(writer, part_key(&writer->shards[shard], partial->task), partial->bytes, partial->size, error);
}

static void ignore_finish(struct receiver *receiver, size_t shard, const char *failure)
{
    (void)receiver, (void)shard, (void)failure;
}

static struct fingerprint *fingerprints_of(struct arena *arena, const struct wave *wave, const struct shard *shards,
                                           size_t count)
{
    struct fingerprint *all = ARENA_ARRAY(arena, struct fingerprint, count);
    for (size_t i = 0; i < count; i++) {
        struct arena_mark mark = arena_mark(arena);
        all[i] = fingerprint_of_shard(arena, wave->job, &shards[i]);
        arena_rewind(arena, mark);
    }
    return all;
}

/* A rank that changed while it was read must look stale for good, unless the change is the map's own. */
static bool write_ends(struct arena *arena, struct part_writer *writer, const struct wave *wave, size_t count,
                       const struct fingerprint *before, struct error *error)
{
    uint64_t writing = wave_writing_tasks(wave);
    struct fingerprint *files = fingerprints_of(arena, wave, writer->shards, count);
    for (size_t i = 0; i < count; i++) {
        if (!(writer->shards[i].tasks & writing) && !fingerprint_equal(before[i], files[i]))
            files[i] = (struct fingerprint){0};
        if (!append(writer, part_key(&writer->shards[i], SHARD_END), &files[i], sizeof *files, error))
            return false;
    }
    return true;
}

static bool map_share(struct arena *arena, const struct parts *parts, struct part_id id, const struct wave *wave,
                      const struct shard *shards, size_t count, struct error *error)
{
    const size_t *order = part_order(arena, shards, count);
    bool *is_ours = ARENA_ZEROS(arena, bool, count);
    for (size_t place = (size_t)id.index; place < count; place += (size_t)id.count)
        is_ours[order[place]] = true;
    struct shard *ours = ARENA_ARRAY(arena, struct shard, count);
    size_t our_count = 0;
    for (size_t i = 0; i < count; i++)
        if (is_ours[i])
            ours[our_count++] = shards[i];
    struct part_writer writer = {{write_partial, ignore_finish}, PTHREAD_MUTEX_INITIALIZER, ours};
    struct executor *threads = thread_executor_create(arena, &parts->resources);
    if (!draft_file_open(arena, parts->folder, part_name(arena, id), &writer.file, error))
        return false;
    const struct fingerprint *before = fingerprints_of(arena, wave, ours, our_count);
    bool ok = append(&writer, part_heading(arena, wave), "", 0, error) &&
              threads->run(threads, wave, ours, our_count, &writer.receiver, error) &&
              write_ends(arena, &writer, wave, our_count, before, error);
    return draft_file_close(&writer.file, ok, error);
}

static bool run(struct executor *executor, const struct wave *wave, const struct shard *shards, size_t count,
                struct receiver *receiver, struct error *error)
{
    (void)receiver;
    struct parts_mapper *self = (struct parts_mapper *)executor;
    executor->is_paused = map_share(self->arena, &self->parts, self->id, wave, shards, count, error);
    return executor->is_paused && error_set(error, "the reduce goes on from here");
}

struct executor *parts_mapper_create(struct arena *arena, const struct parts *parts, int64_t index, int64_t count)
{
    struct parts_mapper *self = ARENA_NEW(arena, struct parts_mapper);
    *self = (struct parts_mapper){{run}, arena, *parts, {1, index, count}};
    return &self->executor;
}

bool parts_map_plan(struct arena *arena, const struct parts *parts, int64_t index, int64_t count, int64_t *round,
                    struct error *error)
{
    struct part_plan plan;
    struct wave *wave = ARENA_NEW(arena, struct wave);
    if (!part_plan_read(arena, parts, &plan, error))
        return false;
    if (!(*round = plan.round))
        return true;
    if (!wave_decode(arena, parts->recipe_path, plan.wave_bytes, plan.wave_size, wave, error))
        return error_prefix(error, "%s/" PARTS_PLAN, parts->folder);
    struct shard *shards = ARENA_ARRAY(arena, struct shard, plan.shards.left);
    size_t shard_count = 0;
    while (plan.ok && plan.shards.left)
        shards[shard_count++] = shard_parse(arena, &plan.shards, wave);
    if (!plan.ok)
        return error_set(error, "%s/" PARTS_PLAN " is malformed", parts->folder);
    return map_share(arena, parts, (struct part_id){plan.round, index, count}, wave, shards, shard_count, error);
}
