/* msgpack into and out of arenas. */
#pragma once

#include <msgpack.h>

#include "base/buffer.h"

/* Packs to the end of a buffer. It points to itself, so it stays where it was initialised. */
struct wire {
    msgpack_packer packer;
    struct buffer buffer;
};

void wire_init(struct wire *wire, struct arena *arena);
void wire_array(struct wire *wire, size_t count);
void wire_int(struct wire *wire, int64_t value);
/* NULL is packed as nil. */
void wire_string(struct wire *wire, const char *string);
/* Starts a binary value, and returns its bytes to fill before anything else is packed. */
char *wire_binary(struct wire *wire, size_t size);

/* Takes the items of an array in turn. An item that is missing or of another type gives a harmless value and clears
 * `*ok`, which nested arrays share, so that a parser need look at it only once. Items left over are ignored. */
struct wire_reader {
    const msgpack_object *next;
    size_t left;
    bool *ok;
};

/* The bytes must be exactly one array, and must outlive the reader. What it allocates is freed with the arena. */
struct wire_reader wire_open(struct arena *arena, const char *bytes, size_t size, bool *ok);
struct wire_reader wire_read_array(struct wire_reader *reader);
/* Must lie from `least` to `greatest`. */
int64_t wire_read_int(struct wire_reader *reader, int64_t least, int64_t greatest);
/* A copy; never NULL. */
const char *wire_read_string(struct wire_reader *reader, struct arena *arena);
/* The same, but NULL for nil. */
const char *wire_read_optional(struct wire_reader *reader, struct arena *arena);
/* Points into the bytes. */
const char *wire_read_binary(struct wire_reader *reader, size_t *size);
