#include "proto/partial.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* An array of five, whose first item is this string and whose second is the format's version. */
static const char START[] = "\x95\xb6msprof-cluster partial";

enum { START_SIZE = sizeof START - 1, CHECKSUM_SIZE = 8 };

static uint64_t checksum_of(const char *bytes, size_t size)
{
    return XXH3_64bits(bytes, size - CHECKSUM_SIZE);
}

void partial_seal(char *bytes, size_t size)
{
    memcpy(bytes + size - CHECKSUM_SIZE, &(uint64_t){checksum_of(bytes, size)}, CHECKSUM_SIZE);
}

static void write_header(struct wire *wire, const struct partial_header *header)
{
    wire_array(wire, 8);
    wire_string(wire, header->mode);
    wire_int(wire, header->mode_version);
    wire_int(wire, header->round);
    wire_int(wire, header->rank);
    wire_int(wire, header->status);
    wire_string(wire, header->reason);
    wire_array(wire, header->note_count);
    for (size_t i = 0; i < header->note_count; i++)
        wire_string(wire, header->notes[i]);
    wire_array(wire, PARTIAL_COUNTS);
    for (size_t i = 0; i < PARTIAL_COUNTS; i++)
        wire_int(wire, header->counts[i]);
}

const char *partial_encode(struct arena *arena, const struct partial_header *header, const struct emitted *tables,
                           size_t table_count, size_t *size)
{
    struct wire wire;
    wire_init(&wire, arena);
    buffer_append(&wire.buffer, START, START_SIZE);
    wire_int(&wire, PARTIAL_FORMAT);
    write_header(&wire, header);
    wire_array(&wire, table_count);
    for (size_t i = 0; i < table_count; i++)
        packed_write(&wire, tables[i].table, tables[i].key);
    wire_binary(&wire, CHECKSUM_SIZE);
    partial_seal(wire.buffer.bytes, wire.buffer.size);
    *size = wire.buffer.size;
    return wire.buffer.bytes;
}

static struct partial_header parse_header(struct arena *arena, struct wire_reader reader)
{
    struct partial_header header = {.mode = wire_read_string(&reader, arena)};
    header.mode_version = wire_read_int(&reader, 0, INT64_MAX);
    header.round = wire_read_int(&reader, 0, INT32_MAX);
    header.rank = wire_read_int(&reader, -1, INT64_MAX);
    header.status = (enum rank_status)wire_read_int(&reader, RANK_OK, RANK_MISFIT);
    header.reason = header.status ? wire_read_string(&reader, arena) : wire_read_optional(&reader, arena);
    for (struct wire_reader notes = wire_read_array(&reader); notes.left;)
        ARENA_PUSH(arena, header.notes, header.note_count, wire_read_string(&notes, arena));
    struct wire_reader counts = wire_read_array(&reader);
    for (size_t i = 0; i < PARTIAL_COUNTS; i++)
        header.counts[i] = wire_read_int(&counts, 0, INT64_MAX >> 20);
    return header;
}

bool partial_parse(struct arena *arena, struct arena *scratch, const char *bytes, size_t size, struct partial *partial,
                   struct error *error)
{
    if (size <= START_SIZE + CHECKSUM_SIZE || memcmp(bytes, START, START_SIZE) != 0)
        return error_set(error, "it is not a partial, or is cut short");
    if (memcmp(bytes + size - CHECKSUM_SIZE, &(uint64_t){checksum_of(bytes, size)}, CHECKSUM_SIZE) != 0)
        return error_set(error, "the partial is damaged or cut short: its checksum is wrong");
    if (bytes[START_SIZE] != PARTIAL_FORMAT)
        return error_set(error, "the partial has format %d, and this version reads format %d",
                         (unsigned char)bytes[START_SIZE], PARTIAL_FORMAT);
    bool ok;
    struct wire_reader reader = wire_open(scratch, bytes, size, &ok);
    wire_read_string(&reader, scratch);
    wire_read_int(&reader, PARTIAL_FORMAT, PARTIAL_FORMAT);
    *partial = (struct partial){parse_header(arena, wire_read_array(&reader)), .bytes = bytes, .size = size};
    struct wire_reader tables = wire_read_array(&reader);
    partial->tables = ARENA_ARRAY(arena, struct packed_table, tables.left);
    while (ok && tables.left)
        partial->tables[partial->table_count++] = packed_parse(arena, &tables, bytes);
    return ok || error_set(error, "the partial is malformed");
}

const struct packed_table *partial_table(const struct partial *partial, const char *name)
{
    for (size_t i = 0; i < partial->table_count; i++)
        if (!strcmp(partial->tables[i].name, name))
            return &partial->tables[i];
    return NULL;
}
