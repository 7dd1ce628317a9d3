/* What the two sides of a job array agree on: the names of its files, the keys of their records, and who maps what. */
#pragma once

#include "coordinator/parts.h"
#include "worker/pack.h"

/* In place of a task: the record that closes a shard, and holds its fingerprint. */
enum { SHARD_END = MOST_TASKS };

const char *part_name(struct arena *arena, struct part_id id);
/* False if it is not a part file's name. */
bool part_name_parse(const char *name, struct part_id *id);
/* The key of a part file's first record, which is empty. */
struct fingerprint part_heading(struct arena *arena, const struct wave *wave);
struct fingerprint part_key(const struct shard *shard, size_t task);
/* The shards' numbers in the order of their ranks. Place P in it belongs to part P modulo the count of parts. */
size_t *part_order(struct arena *arena, const struct shard *shards, size_t count);

/* A file that appears whole or not at all. */
struct draft_file {
    const char *path, *draft;
    int fd;
};

bool draft_file_open(struct arena *arena, const char *folder, const char *name, struct draft_file *file,
                     struct error *error);
/* With `ok` false it only discards the draft, and leaves the error as it is. */
bool draft_file_close(struct draft_file *file, bool ok, struct error *error);

struct part_plan {
    int64_t round; /* 0 if the folder has no plan for this run */
    const char *wave_bytes;
    size_t wave_size;
    struct wire_reader shards;
    bool ok; /* the reader's */
};

bool part_plan_write(struct arena *arena, const struct parts *parts, int64_t round, const struct wave *wave,
                     const struct shard *shards, size_t count, struct error *error);
bool part_plan_read(struct arena *arena, const struct parts *parts, struct part_plan *plan, struct error *error);
