/* What a partial was made from, in 128 bits, so that one made earlier can be known to be current. */
#pragma once

#include "worker/shard.h"

struct fingerprint {
    uint64_t low, high;
};

static inline bool fingerprint_equal(struct fingerprint a, struct fingerprint b)
{
    return a.low == b.low && a.high == b.high;
}

struct fingerprint fingerprint_of_bytes(const void *bytes, size_t size);
/* The job, the recipe, its flags, the files that those name, and the round's inputs. */
struct fingerprint fingerprint_of_task(struct arena *arena, const struct job *job, const struct task *task);
/* Who the rank is, and the name, size, time and SQLite change counter of each file that a map can read. It has no
 * device or inode number, which would differ from node to node. */
struct fingerprint fingerprint_of_shard(struct arena *arena, const struct job *job, const struct shard *shard);
/* That, for a round that `reads_chip`, whose file lies among the raw records, which the above leaves out. */
struct fingerprint fingerprint_with_chip(struct arena *arena, struct fingerprint shard,
                                         const struct location *location);

void fingerprint_write(struct wire *wire, struct fingerprint fingerprint);
