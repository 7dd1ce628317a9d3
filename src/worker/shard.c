#include "worker/shard.h"

#include "base/interrupt.h"
#include "base/overlap.h"
#include "worker/cache.h"
#include "worker/edits.h"

static enum rank_status status_of(const struct error *error)
{
    return error->kind == ERROR_LACKING ? RANK_LACKING : error->kind == ERROR_USAGE ? RANK_MISFIT : RANK_FAILED;
}

/* The pieces cover every id and null between them, whichever devices the rank says that it has. */
static struct device_range devices_of(const struct shard *shard)
{
    struct rank_set devices = shard->location->devices;
    if (!shard->piece)
        return (struct device_range){0};
    return (struct device_range){true, shard->piece > 1 ? devices.items[shard->piece - 1] : INT64_MIN,
                                 shard->piece < devices.count ? devices.items[shard->piece] - 1 : INT64_MAX};
}

/* False if the rank could not be read, which may be different next time. */
static bool run_task(struct arena *arena, const struct wave *wave, const struct shard *shard, struct reading *reading,
                     struct rank *profile, struct made_partial *made)
{
    const struct task *task = &wave->tasks[made->task];
    const struct location *location = shard->location;
    struct error error;
    struct mapper mapper = {.arena = arena,
                            .rank = location->rank,
                            .flags = task->flags,
                            .error = &error,
                            .job = wave->job,
                            .recipe = task->recipe,
                            .location = location,
                            .inputs = &task->inputs,
                            .devices = devices_of(shard),
                            .profile = profile,
                            .reading = reading};
    reading->counts = (struct read_counts){0};
    reading->notes = NULL;
    reading->note_count = 0;
    bool ok = round_map(task_round(task), &mapper) && edits_apply(&mapper);
    struct partial_header header = {.mode = task->recipe->name,
                                    .mode_version = task->recipe->version,
                                    .round = (int64_t)task->round,
                                    .rank = location->rank,
                                    .status = ok ? RANK_OK : status_of(&error),
                                    .reason = ok ? NULL : error.message,
                                    .notes = reading->notes,
                                    .note_count = reading->note_count,
                                    .counts = {[COUNT_ROWS] = (int64_t)reading->counts.rows,
                                               [COUNT_LIBRARY_ROWS] = (int64_t)reading->counts.library_rows,
                                               [COUNT_READ_CALLS] = (int64_t)reading->counts.read_calls,
                                               [COUNT_READ_BYTES] = (int64_t)reading->counts.read_bytes}};
    made->bytes = partial_encode(arena, &header, mapper.emitted, ok ? mapper.emitted_count : 0, &made->size);
    return header.status != RANK_FAILED;
}

bool recipe_writes_files(const struct recipe *recipe)
{
    bool writes = false;
    for (size_t round = 0; round < MOST_ROUNDS; round++)
        writes |= recipe->rounds[round].writes_files;
    return writes;
}

/* For a large rank, large reads hide the wait, and another thread's fresh memory would cost more than it gains. */
size_t shards_while_waiting(const struct resources *resources, uint64_t size_bytes)
{
    enum { WAITING_BYTES = 256 << 20 }; /* of the ranks on the further threads, together */
    return MIN_OF(overlap_most_threads(resources->threads), resources->threads + WAITING_BYTES / (size_bytes + 1));
}

uint64_t wave_writing_tasks(const struct wave *wave)
{
    uint64_t tasks = 0;
    for (size_t i = 0; i < wave->task_count; i++)
        tasks |= (uint64_t)task_round(&wave->tasks[i])->writes_files << i;
    return tasks;
}

/* The cache's key for each of these tasks. */
static void find_keys(struct arena *arena, const struct wave *wave, const struct shard *shard, uint64_t tasks,
                      struct fingerprint *keys)
{
    struct fingerprint key = tasks ? fingerprint_of_shard(arena, wave->job, shard) : (struct fingerprint){0};
    for (size_t i = 0; i < wave->task_count; i++)
        keys[i] = tasks >> i & 1 && task_round(&wave->tasks[i])->reads_chip
                      ? fingerprint_with_chip(arena, key, shard->location)
                      : key;
}

/* Only if the files still have their keys: one that was replaced in between may be put back, with its time. */
static void add_to_cache(const struct wave *wave, const struct shard *shard, const struct workplace *workplace,
                         uint64_t tasks, const struct fingerprint *keys, const struct made_partial *made)
{
    struct fingerprint now[MOST_TASKS];
    find_keys(workplace->arena, wave, shard, tasks, now);
    for (size_t i = 0; i < wave->task_count; i++)
        if (tasks >> i & 1 && fingerprint_equal(keys[i], now[i]))
            cache_add(workplace->cache, i, keys[i], made[i].bytes, made[i].size);
}

bool shard_run(const struct wave *wave, const struct shard *shard, const struct workplace *workplace,
               partial_sink *sink, void *context, struct error *error)
{
    struct reading reading = {workplace->arena, workplace->threads, workplace->scratch_folder};
    struct location own = *shard->location; /* raw records are decoded only for the devices that it lists */
    if (shard->piece)
        own.devices = (struct rank_set){own.devices.items + shard->piece - 1, 1};
    struct rank *profile = rank_open(&reading, &own);
    /* What follows a task that writes sees files that the fingerprint has not. */
    uint64_t writing = shard->tasks & wave_writing_tasks(wave);
    uint64_t cacheable = workplace->cache ? shard->tasks & ((writing & -writing) - 1) : 0;
    struct fingerprint keys[MOST_TASKS];
    find_keys(reading.arena, wave, shard, cacheable, keys);
    struct made_partial made[MOST_TASKS];
    for (size_t i = 0; i < wave->task_count; i++) {
        made[i] = (struct made_partial){i};
        if (cacheable >> i & 1)
            made[i].bytes = cache_find(workplace->cache, reading.arena, i, keys[i], &made[i].size);
        if (!(made[i].is_cached = made[i].bytes != NULL) && shard->tasks >> i & 1)
            round_expect(task_round(&wave->tasks[i]), wave->job, profile);
    }
    /* A lone map has no later one to make room for, and one arena wastes fewer pages than two. */
    struct arena *arena = shard->tasks & (shard->tasks - 1) ? workplace->map_arena : workplace->arena;
    uint64_t fresh = 0; /* the tasks whose partials wait for the last cacheable one */
    bool ok = true;
    for (size_t i = 0; ok && i < wave->task_count; i++) {
        if (!(shard->tasks >> i & 1))
            continue;
        bool is_lasting = !made[i].is_cached && run_task(arena, wave, shard, &reading, profile, &made[i]);
        if ((ok = interrupt_check(error)) && is_lasting && cacheable >> i & 1)
            fresh |= (uint64_t)1 << i;
        bool is_last_cacheable = cacheable >> i == 1;
        if (is_last_cacheable)
            add_to_cache(wave, shard, workplace, fresh, keys, made);
        else if (fresh >> i & 1) /* it must outlive its map's arena */
            made[i].bytes = arena_copy(workplace->arena, made[i].bytes, made[i].size, 1);
        ok = ok && sink(context, &made[i], error);
        arena_reset(workplace->map_arena);
        if (writing >> i & 1)
            profile = rank_open(&reading, shard->location); /* what was read of its files may be out of date */
    }
    arena_reset(workplace->arena);
    return ok;
}
