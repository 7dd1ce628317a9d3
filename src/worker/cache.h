/* Partials of earlier runs, on disk. Each process appends to a pack of its own for each task, so any number may share
 * the folder with no lock. The cache never fails a run: what cannot be read or written is mapped again. */
#pragma once

#include "worker/fingerprint.h"

/* For one wave, and closed with the arena. NULL if there is to be no cache. The functions below are thread-safe. */
struct cache *cache_open(struct arena *arena, const struct resources *resources, const struct wave *wave);

/* `shard` is the shard's fingerprint. NULL if there is no sound entry. */
const char *cache_find(struct cache *cache, struct arena *arena, size_t task, struct fingerprint shard, size_t *size);
void cache_add(struct cache *cache, size_t task, struct fingerprint shard, const char *bytes, size_t size);
