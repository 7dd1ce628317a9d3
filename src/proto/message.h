/* What a coordinator and a worker say to each other. docs/protocol.md describes each message. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

enum {
    PROTOCOL_VERSION = 1,
    CHUNK_BYTES = 256 << 10, /* the most of a partial, or of a listing, in one message */
    MOST_BYTES_TO_COORDINATOR = CHUNK_BYTES + (8 << 10),
    MOST_BYTES_TO_WORKER = 1 << 30,
    MOST_SLOTS = 4096
};

/* The numbers are part of the protocol. */
enum message_type {
    SAY_HELLO,
    SAY_BYE,
    SAY_WELCOME,
    SAY_RESET,
    SAY_HEARTBEAT,
    SAY_LIST,
    SAY_LISTING,
    SAY_WAVE,
    SAY_SHARD,
    SAY_PART,
    SAY_CREDIT,
    SAY_CANCEL,
    SAY_DONE,
    SAY_SLOTS,
    MESSAGE_TYPES
};

/* Each type has only some of the fields. No number is negative. */
struct message {
    enum message_type type;
    int64_t session; /* the worker's count of its hellos, so that what belongs to an earlier one is ignored */
    int64_t version, slots, timeout_ms, is_last, lease, threads, credit_bytes, task, is_cached, total_bytes, offset;
    const char *text; /* may be NULL */
    const char *bytes;
    size_t size;
};

/* All but the content of `bytes`, which is to follow. */
const char *message_encode_head(struct arena *arena, const struct message *message, size_t *size);
/* False if the bytes are not a message. The message's `bytes` point into them. */
bool message_decode(struct arena *arena, const char *bytes, size_t size, struct message *message);

/* Both sides speak this often. A third of the timeout in silence loses a worker, and all of it a coordinator. */
static inline int64_t heartbeat_interval_ns(int64_t timeout_ns)
{
    return MIN_OF(MAX_OF(timeout_ns / 20, (int64_t)50000000), (int64_t)1000000000);
}
