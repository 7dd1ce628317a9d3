/* Random protobuf traces, written here and read back through a field map. */
#include "profile/protobuf/events.h"

#include "base/buffer.h"
#include "support/check.h"

static void put_varint(struct buffer *out, uint64_t value)
{
    for (; value > 127; value >>= 7)
        *buffer_extend(out, 1) = (char)(value | 128);
    *buffer_extend(out, 1) = (char)value;
}

static void put_bytes(struct buffer *out, uint64_t number, const void *bytes, size_t size)
{
    put_varint(out, number << 3 | FIELD_BYTES);
    put_varint(out, size);
    buffer_append(out, bytes, size);
}

static struct proto_bytes first_bytes(const struct buffer *buffer, size_t size)
{
    return (struct proto_bytes){(const uint8_t *)buffer->bytes, (const uint8_t *)buffer->bytes + size};
}

static void events_come_back_and_cuts_are_noticed(void **state)
{
    struct arena *arena = *state;
    for (uint64_t round = 0; round < 100; round++) {
        uint64_t seed = round, number = 4 + random_below(&seed, 1 << 28);
        const char *json = arena_printf(arena,
                                        "{\"format\": 1, \"unit\": \"us\", \"events\": \"2.%d\", \"name\": \"%d\", "
                                        "\"start\": \"1\", \"duration\": \"3:real\"}",
                                        (int)number, (int)number);
        struct table *expected = table_new(arena, "events", "name:text, type:text, startNs, endNs, isHost");
        struct buffer list = {.arena = arena}, trace = {.arena = arena};
        for (uint64_t count = 1 + random_below(&seed, 20); count; count--) {
            struct buffer event = {.arena = arena};
            const struct text *name = text_printf(arena, "op%d", (int)random_below(&seed, 1000));
            uint64_t start_us = random_below(&seed, 1ULL << 51), eighths = random_below(&seed, 1 << 20);
            put_varint(&event, 1 << 3 | FIELD_VARINT);
            put_varint(&event, start_us);
            put_bytes(&event, 2, "spare", 5);
            put_bytes(&event, number, name->chars, name->size);
            put_varint(&event, 3 << 3 | FIELD_64_BITS);
            buffer_append(&event, &(double){(double)eighths / 8}, sizeof(double));
            put_bytes(&list, number, event.bytes, event.size);
            TABLE_APPEND(expected, TEXT(name), TEXT(NULL), INT(1000 * start_us), INT(1000 * start_us + 125 * eighths),
                         INT(0));
        }
        put_bytes(&trace, 2, list.bytes, list.size);
        struct field_map map;
        struct error error;
        assert_true(field_map_parse(json, strlen(json), &map, &error));
        assert_false(field_map_parse(json, random_below(&seed, strlen(json)), &(struct field_map){0}, &error));
        assert_true(proto_is_likely(first_bytes(&trace, trace.size), true));
        assert_tables_equal(proto_events(arena, first_bytes(&trace, trace.size), &map, &error), expected);
        assert_null(proto_events(arena, first_bytes(&trace, 1 + random_below(&seed, trace.size - 1)), &map, &error));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(events_come_back_and_cuts_are_noticed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
