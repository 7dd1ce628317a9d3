#include "profile/protobuf/fields.h"

#include <inttypes.h>
#include <string.h>

#include "base/buffer.h"
#include "base/quote.h"

static bool take_varint(struct proto_bytes *rest, uint64_t *value)
{
    *value = 0;
    for (unsigned shift = 0; shift < 64 && rest->at < rest->end; shift += 7) {
        *value |= (uint64_t)(*rest->at & 0x7f) << shift;
        if (!(*rest->at++ & 0x80))
            return true;
    }
    return false;
}

bool proto_next(struct proto_bytes *message, struct proto_field *field)
{
    struct proto_bytes rest = *message;
    uint64_t tag, size = 0;
    if (!take_varint(&rest, &tag) || tag < 8 || tag > UINT32_MAX)
        return false;
    *field = (struct proto_field){(uint32_t)(tag >> 3), (enum field_type)(tag & 7)};
    if (field->type == FIELD_64_BITS || field->type == FIELD_32_BITS)
        size = field->type == FIELD_64_BITS ? 8 : 4;
    else if (field->type > FIELD_BYTES || !take_varint(&rest, field->type == FIELD_BYTES ? &size : &field->bits))
        return false;
    if (size > (uint64_t)(rest.end - rest.at))
        return false;
    field->bytes = (struct proto_bytes){rest.at, rest.at + size};
    for (size_t i = 0; field->type != FIELD_BYTES && i < size; i++)
        field->bits |= (uint64_t)rest.at[i] << 8 * i;
    message->at = field->bytes.end;
    return true;
}

static bool is_text(struct proto_bytes bytes)
{
    while (bytes.at < bytes.end && *bytes.at >= ' ')
        bytes.at++;
    return bytes.at == bytes.end;
}

static bool is_message(const struct proto_field *field)
{
    struct proto_bytes rest = field->bytes;
    if (field->type != FIELD_BYTES || is_text(rest))
        return false;
    for (struct proto_field inner; proto_next(&rest, &inner);)
        continue;
    return rest.at == rest.end;
}

bool proto_is_likely(struct proto_bytes head, bool is_whole)
{
    enum { ENOUGH = 8, DEEPEST = 4 };
    for (int depth = 0; depth < DEEPEST; depth++) {
        size_t messages = 0;
        for (struct proto_field field; proto_next(&head, &field);)
            messages += is_message(&field);
        if (messages >= ENOUGH || is_whole)
            return messages >= ENOUGH || (messages && head.at == head.end);
        /* The events may lie in one message that is longer than the head. */
        uint64_t tag, size;
        if (!take_varint(&head, &tag) || (tag & 7) != FIELD_BYTES || !take_varint(&head, &size))
            break;
    }
    return false;
}

static void describe_value(struct buffer *text, const struct proto_field *field, int depth);

static void describe_fields(struct buffer *text, struct proto_bytes message, int depth)
{
    enum { MOST_FIELDS = 10 };
    struct proto_field firsts[MOST_FIELDS];
    size_t counts[MOST_FIELDS] = {0}, count = 0;
    for (struct proto_field field; proto_next(&message, &field);) {
        size_t i = 0;
        while (i < count && firsts[i].number != field.number)
            i++;
        if (i == count && count < MOST_FIELDS)
            firsts[count++] = field;
        if (i < count)
            counts[i]++;
    }
    for (size_t i = 0; i < count; i++) {
        buffer_printf(text, "%s%" PRIu32 ": ", i ? ", " : "", firsts[i].number);
        if (counts[i] > 1)
            buffer_printf(text, "%zu times ", counts[i]);
        describe_value(text, &firsts[i], depth);
    }
}

static void describe_value(struct buffer *text, const struct proto_field *field, int depth)
{
    enum { DEEPEST = 3, MOST_SHOWN = 32 };
    size_t size = (size_t)(field->bytes.end - field->bytes.at);
    double real;
    memcpy(&real, &field->bits, sizeof real);
    if (field->type == FIELD_64_BITS) {
        buffer_printf(text, "%" PRIu64 " or the double %g", field->bits, real);
    } else if (field->type != FIELD_BYTES) {
        buffer_printf(text, "%" PRIu64, field->bits);
    } else if (is_text(field->bytes)) {
        const char *shown = arena_strndup(text->arena, (const char *)field->bytes.at, MIN_OF(size, (size_t)MOST_SHOWN));
        buffer_printf(text, "\"%s\"", utf8_clean(text->arena, shown, true));
    } else if (depth < DEEPEST && is_message(field)) {
        buffer_puts(text, "{");
        describe_fields(text, field->bytes, depth + 1);
        buffer_puts(text, "}");
    } else {
        buffer_printf(text, "%zu bytes", size);
    }
}

const char *proto_describe(struct arena *arena, struct proto_bytes message)
{
    struct buffer text = {.arena = arena};
    describe_fields(&text, message, 0);
    return buffer_string(&text);
}
