#include "worker/shard.h"

#include "base/interrupt.h"
#include "worker/edits.h"

static enum rank_status status_of(const struct error *error)
{
    return error->kind == ERROR_LACKING ? RANK_LACKING : error->kind == ERROR_USAGE ? RANK_MISFIT : RANK_FAILED;
}

static const char *run_task(const struct wave *wave, const struct task *task, const struct location *location,
                            struct reading *reading, struct rank *profile, size_t *size)
{
    struct error error;
    struct mapper mapper = {.arena = reading->arena,
                            .rank = location->rank,
                            .flags = task->flags,
                            .error = &error,
                            .job = wave->job,
                            .recipe = task->recipe,
                            .location = location,
                            .inputs = &task->inputs,
                            .profile = profile,
                            .reading = reading};
    reading->counts = (struct read_counts){0};
    reading->notes = NULL;
    reading->note_count = 0;
    bool ok = round_map(&task->recipe->rounds[task->round], &mapper) && edits_apply(&mapper);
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
    return partial_encode(reading->arena, &header, mapper.emitted, ok ? mapper.emitted_count : 0, size);
}

bool shard_run(const struct wave *wave, const struct shard *shard, const struct workplace *workplace,
               partial_sink *sink, void *context, struct error *error)
{
    struct reading reading = {workplace->arena, workplace->threads, workplace->scratch_folder};
    struct rank *profile = rank_open(&reading, shard->location);
    for (size_t i = 0; i < wave->task_count; i++)
        if (shard->tasks >> i & 1)
            round_expect(&wave->tasks[i].recipe->rounds[wave->tasks[i].round], wave->job, profile);
    bool ok = true;
    for (size_t i = 0; ok && i < wave->task_count; i++) {
        if (!(shard->tasks >> i & 1))
            continue;
        size_t size;
        const char *bytes = run_task(wave, &wave->tasks[i], shard->location, &reading, profile, &size);
        if (wave->tasks[i].recipe->rounds[wave->tasks[i].round].writes_files)
            profile = rank_open(&reading, shard->location); /* what was read of its files may be out of date */
        ok = interrupt_check(error) && sink(context, i, bytes, size, error);
    }
    arena_reset(workplace->arena);
    return ok;
}
