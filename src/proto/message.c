#include "proto/message.h"

#include "proto/wire.h"

enum { MOST_NUMBERS = 5 };

#define AT(field) offsetof(struct message, field)

/* A message is [type, session, its numbers, text, bytes]. */
static const size_t NUMBERS[MESSAGE_TYPES][MOST_NUMBERS + 1] = {
    [SAY_HELLO] = {AT(version), AT(slots)},
    [SAY_WELCOME] = {AT(timeout_ms)},
    [SAY_LISTING] = {AT(is_last)},
    [SAY_SHARD] = {AT(lease), AT(threads), AT(credit_bytes)},
    [SAY_PART] = {AT(lease), AT(task), AT(is_cached), AT(total_bytes), AT(offset)},
    [SAY_CREDIT] = {AT(lease), AT(credit_bytes)},
    [SAY_CANCEL] = {AT(lease)},
    [SAY_DONE] = {AT(lease)},
    [SAY_SLOTS] = {AT(slots)},
};

const char *message_encode_head(struct arena *arena, const struct message *message, size_t *size)
{
    const size_t *numbers = NUMBERS[message->type];
    size_t count = 0;
    while (numbers[count])
        count++;
    struct wire wire;
    wire_init(&wire, arena);
    wire_array(&wire, count + 4);
    wire_int(&wire, message->type);
    wire_int(&wire, message->session);
    for (size_t i = 0; i < count; i++)
        wire_int(&wire, *(const int64_t *)((const char *)message + numbers[i]));
    wire_string(&wire, message->text);
    msgpack_pack_bin(&wire.packer, message->size);
    *size = wire.buffer.size;
    return wire.buffer.bytes;
}

bool message_decode(struct arena *arena, const char *bytes, size_t size, struct message *message)
{
    const int64_t greatest = INT64_MAX / 4; /* so that sums of a few cannot overflow */
    bool ok;
    struct wire_reader reader = wire_open(arena, bytes, size, &ok);
    *message = (struct message){.type = (enum message_type)wire_read_int(&reader, 0, MESSAGE_TYPES - 1)};
    message->session = wire_read_int(&reader, 0, greatest);
    for (const size_t *number = NUMBERS[message->type]; *number; number++)
        *(int64_t *)((char *)message + *number) = wire_read_int(&reader, 0, greatest);
    message->text = wire_read_optional(&reader, arena);
    message->bytes = wire_read_binary(&reader, &message->size);
    return ok;
}
