#include "proto/wire.h"

#include <errno.h>
#include <string.h>

static int append(void *buffer, const char *bytes, size_t size)
{
    buffer_append(buffer, bytes, size);
    return 0;
}

void wire_init(struct wire *wire, struct arena *arena)
{
    wire->buffer = (struct buffer){.arena = arena};
    msgpack_packer_init(&wire->packer, &wire->buffer, append);
}

void wire_array(struct wire *wire, size_t count)
{
    msgpack_pack_array(&wire->packer, count);
}

void wire_int(struct wire *wire, int64_t value)
{
    msgpack_pack_int64(&wire->packer, value);
}

void wire_string(struct wire *wire, const char *string)
{
    if (!string) {
        msgpack_pack_nil(&wire->packer);
        return;
    }
    msgpack_pack_str(&wire->packer, strlen(string));
    buffer_puts(&wire->buffer, string);
}

char *wire_binary(struct wire *wire, size_t size)
{
    if (size > UINT32_MAX)
        fatal("a column of %zu bytes from one rank is over the limit of 4 GiB", size);
    msgpack_pack_bin(&wire->packer, size);
    return buffer_extend(&wire->buffer, size);
}

static uint64_t read_length(const uint8_t *at, size_t size)
{
    uint64_t length = 0;
    for (size_t i = 0; i < size; i++)
        length = length << 8 | at[i];
    return length;
}

/* msgpack-c allocates for an array as soon as it reads its length, so five bytes could ask for 96 GiB. This first
 * makes sure that every item announced is there. We send no maps and no extension types. */
static bool is_complete(const uint8_t *at, size_t size)
{
    static const struct {
        uint8_t length_size, value_size;
        bool is_known;
    } FORMS[0x20] = {
        [0x00] = {0, 0, true}, [0x02] = {0, 0, true}, [0x03] = {0, 0, true}, [0x04] = {1, 0, true},
        [0x05] = {2, 0, true}, [0x06] = {4, 0, true}, [0x0a] = {0, 4, true}, [0x0b] = {0, 8, true},
        [0x0c] = {0, 1, true}, [0x0d] = {0, 2, true}, [0x0e] = {0, 4, true}, [0x0f] = {0, 8, true},
        [0x10] = {0, 1, true}, [0x11] = {0, 2, true}, [0x12] = {0, 4, true}, [0x13] = {0, 8, true},
        [0x19] = {1, 0, true}, [0x1a] = {2, 0, true}, [0x1b] = {4, 0, true}, [0x1c] = {2, 0, true},
        [0x1d] = {4, 0, true},
    }; /* by type byte, from 0xc0 */
    const uint8_t *end = at + size;
    for (uint64_t expected = 1; expected; expected--) {
        if (expected > (size_t)(end - at))
            return false;
        uint8_t type = *at++;
        uint64_t length = type >= 0xa0 && type < 0xc0 ? type & 0x1f : type >= 0x90 && type < 0xa0 ? type & 0x0f : 0;
        if (type >= 0xc0 && type < 0xe0) {
            size_t length_size = FORMS[type - 0xc0].length_size;
            if (!FORMS[type - 0xc0].is_known || length_size > (size_t)(end - at))
                return false;
            length = read_length(at, length_size) + FORMS[type - 0xc0].value_size;
            at += length_size;
        }
        if ((type >= 0x80 && type < 0x90) || length > (size_t)(end - at))
            return false;
        if ((type >= 0x90 && type < 0xa0) || type == 0xdc || type == 0xdd)
            expected += length;
        else
            at += length;
    }
    return at == end;
}

static void free_zone(void *zone)
{
    msgpack_zone_free(zone);
}

struct wire_reader wire_open(struct arena *arena, const char *bytes, size_t size, bool *ok)
{
    msgpack_unpacked unpacked;
    msgpack_unpacked_init(&unpacked);
    size_t offset = 0;
    errno = 0;
    msgpack_unpack_return status = is_complete((const uint8_t *)bytes, size)
                                       ? msgpack_unpack_next(&unpacked, bytes, size, &offset)
                                       : MSGPACK_UNPACK_PARSE_ERROR;
    /* Arrays over 32 deep get this status too. Want of memory must not pass for damage, and cost a rank. */
    if (status == MSGPACK_UNPACK_NOMEM_ERROR && errno == ENOMEM)
        fatal("out of memory for a message of %zu bytes", size);
    *ok = status == MSGPACK_UNPACK_SUCCESS;
    struct wire_reader whole = {&unpacked.data, *ok, ok}, reader = wire_read_array(&whole);
    if (unpacked.zone)
        arena_defer(arena, free_zone, unpacked.zone);
    return reader;
}

static const msgpack_object *take(struct wire_reader *reader, msgpack_object_type type)
{
    if (!reader->left || reader->next->type != type) {
        *reader->ok = false;
        reader->left = 0;
        return NULL;
    }
    reader->left--;
    return reader->next++;
}

struct wire_reader wire_read_array(struct wire_reader *reader)
{
    const msgpack_object *item = take(reader, MSGPACK_OBJECT_ARRAY);
    return (struct wire_reader){item ? item->via.array.ptr : NULL, item ? item->via.array.size : 0, reader->ok};
}

int64_t wire_read_int(struct wire_reader *reader, int64_t least, int64_t greatest)
{
    bool negative = reader->left && reader->next->type == MSGPACK_OBJECT_NEGATIVE_INTEGER;
    const msgpack_object *item =
        take(reader, negative ? MSGPACK_OBJECT_NEGATIVE_INTEGER : MSGPACK_OBJECT_POSITIVE_INTEGER);
    if (item && (item->via.i64 < 0) == negative && item->via.i64 >= least && item->via.i64 <= greatest)
        return item->via.i64;
    *reader->ok = false;
    return least;
}

const char *wire_read_string(struct wire_reader *reader, struct arena *arena)
{
    const msgpack_object *item = take(reader, MSGPACK_OBJECT_STR);
    return item ? arena_strndup(arena, item->via.str.ptr, item->via.str.size) : "";
}

const char *wire_read_optional(struct wire_reader *reader, struct arena *arena)
{
    if (!reader->left || reader->next->type != MSGPACK_OBJECT_NIL)
        return wire_read_string(reader, arena);
    take(reader, MSGPACK_OBJECT_NIL);
    return NULL;
}

const char *wire_read_binary(struct wire_reader *reader, size_t *size)
{
    const msgpack_object *item = take(reader, MSGPACK_OBJECT_BIN);
    *size = item ? item->via.bin.size : 0;
    return item ? item->via.bin.ptr : NULL;
}
