#include "profile/protobuf/events.h"

struct reader {
    const struct field_map *map;
    const uint8_t *start;
    struct table *events;
    struct text_pool *pool;
    struct error *error;
};

/* The last value counts, and one that is absent is 0 or empty, as in protobuf itself. */
static struct proto_field find(struct proto_bytes message, const struct field_path *path)
{
    struct proto_field found = {0};
    for (size_t depth = 0; depth < path->depth; depth++) {
        found = (struct proto_field){0};
        for (struct proto_field field; proto_next(&message, &field);)
            found = field.number == path->numbers[depth] ? field : found;
        message = found.type == FIELD_BYTES ? found.bytes : (struct proto_bytes){message.end, message.end};
    }
    return found;
}

static int64_t time_ns(const struct reader *reader, struct proto_bytes event, enum mapped which)
{
    const struct field_path *path = &reader->map->paths[which];
    struct proto_field field = find(event, path);
    int64_t unit_ns = reader->map->unit_ns, ns;
    if (field.type == FIELD_BYTES)
        return NULL_INT;
    if (!path->is_real || field.type == FIELD_VARINT)
        return __builtin_mul_overflow((int64_t)field.bits, unit_ns, &ns) ? NULL_INT : ns;
    double wide;
    float narrow;
    memcpy(&wide, &field.bits, sizeof wide);
    memcpy(&narrow, &(uint32_t){(uint32_t)field.bits}, sizeof narrow);
    double whole, fraction = modf(field.type == FIELD_64_BITS ? wide : (double)narrow, &whole);
    return fabs(whole) * (double)unit_ns < 0x1p62 ? (int64_t)whole * unit_ns + llround(fraction * (double)unit_ns)
                                                  : NULL_INT;
}

static const struct text *text_in(const struct reader *reader, struct proto_bytes event, enum mapped which)
{
    struct proto_field field = find(event, &reader->map->paths[which]);
    return field.type == FIELD_BYTES
               ? text_intern(reader->pool, (const char *)field.bytes.at, (size_t)(field.bytes.end - field.bytes.at))
               : NULL;
}

static void add_event(struct reader *reader, struct proto_bytes event)
{
    bool has_end = reader->map->paths[MAPPED_END].depth;
    int64_t start_ns = time_ns(reader, event, MAPPED_START),
            end_ns = time_ns(reader, event, has_end ? MAPPED_END : MAPPED_DURATION);
    if (!has_end && (start_ns == NULL_INT || end_ns == NULL_INT || __builtin_add_overflow(start_ns, end_ns, &end_ns)))
        end_ns = NULL_INT;
    TABLE_APPEND(reader->events, TEXT(text_in(reader, event, MAPPED_NAME)), TEXT(text_in(reader, event, MAPPED_TYPE)),
                 INT(start_ns), INT(end_ns), INT(find(event, &reader->map->paths[MAPPED_HOST]).bits != 0));
}

static bool walk(struct reader *reader, struct proto_bytes message, size_t depth)
{
    const struct field_path *path = &reader->map->paths[MAPPED_EVENTS];
    struct proto_bytes rest = message;
    for (struct proto_field field; proto_next(&rest, &field);)
        if (depth < path->depth && field.number == path->numbers[depth] && field.type == FIELD_BYTES &&
            !walk(reader, field.bytes, depth + 1))
            return false;
    if (rest.at != rest.end)
        return error_set(reader->error,
                         "byte %td does not start a whole field (was the copy cut short, or is \"events\" "
                         "not a message?)",
                         rest.at - reader->start);
    if (depth == path->depth)
        add_event(reader, message);
    return true;
}

struct table *proto_events(struct arena *arena, struct proto_bytes trace, const struct field_map *map,
                           struct error *error)
{
    struct reader reader = {map, trace.at, table_new(arena, "events", "name:text, type:text, startNs, endNs, isHost"),
                            text_pool_create(arena), error};
    return walk(&reader, trace, 0) ? reader.events : NULL;
}
