/* Waves, shards and locations as msgpack: for workers, for a job array's plan, and for the cache's keys. */
#pragma once

#include "worker/shard.h"

/* Everything that one task's partial depends on, but for the rank. */
void task_write(struct wire *wire, const struct job *job, const struct task *task);
const char *wave_encode(struct arena *arena, const struct wave *wave, size_t *size);
/* Shared objects come only from `recipe_path`, as for recipe_rebuild. The wave points into `bytes`. */
bool wave_decode(struct arena *arena, const char *recipe_path, const char *bytes, size_t size, struct wave *wave,
                 struct error *error);

void location_write(struct wire *wire, const struct location *location);
struct location location_parse(struct arena *arena, struct wire_reader *reader);

void shard_write(struct wire *wire, const struct shard *shard);
/* Clears the reader's `ok` if it names a task that the wave lacks. */
struct shard shard_parse(struct arena *arena, struct wire_reader *reader, const struct wave *wave);
