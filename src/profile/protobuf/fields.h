/* Protobuf's wire format with no schema, which the libraries need compiled in. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

enum field_type { FIELD_VARINT = 0, FIELD_64_BITS = 1, FIELD_BYTES = 2, FIELD_32_BITS = 5 };

struct proto_bytes {
    const uint8_t *at, *end;
};

struct proto_field {
    uint32_t number;
    enum field_type type;
    uint64_t bits;
    struct proto_bytes bytes;
};

/* Takes the message's next field. False at its end, or at what is not a whole field, which `at` then points to. */
bool proto_next(struct proto_bytes *message, struct proto_field *field);
/* Whether a file that starts with these bytes seems to be messages in protobuf. */
bool proto_is_likely(struct proto_bytes head, bool is_whole);
/* Each field number with its first value, for people: `1: 40 times {1: "Add", 2: 7}`. */
const char *proto_describe(struct arena *arena, struct proto_bytes message);
