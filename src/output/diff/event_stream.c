/* Events are flat, and there are millions, so they are not built as trees. jansson takes whatever else there is. */
#include "output/diff/event_stream.h"

#include <jansson.h>
#include <stdlib.h>

#include "base/interrupt.h"
#include "profile/text/json_stream.h"

struct event_parser {
    const char *text; /* as given: the stream resolves escapes in its own copy */
    struct json_stream *json;
    struct arena *arena; /* of one event */
    struct event event;
};

const struct event_member *event_member(const struct event *event, const char *key, bool is_argument)
{
    for (size_t i = 0; i < event->count; i++) {
        const struct event_member *member = &event->members[i];
        if (*member->key == *key && member->is_argument == is_argument && !strcmp(member->key, key))
            return member;
    }
    return NULL;
}

/* Of the text from `start` to where the stream is. Integers may be over 2^63, so all numbers are read as doubles. */
static const char *canonical(struct event_parser *parser, uint64_t start)
{
    json_error_t problem;
    json_t *value = json_loadb(parser->text + start, input_position(parser->json->input) - start,
                               JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, &problem);
    if (!value)
        input_fail(parser->json->input, "it is not JSON near byte %llu: %s", (unsigned long long)start, problem.text);
    char *dump = value ? json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_SORT_KEYS) : NULL;
    const char *text = arena_strdup(parser->arena, dump ? dump : "");
    free(dump);
    json_decref(value);
    return text;
}

static void add_member(struct event_parser *parser, const char *key, bool is_argument)
{
    char first = json_peek(parser->json);
    uint64_t start = input_position(parser->json->input);
    struct scalar value = json_scalar(parser->json);
    struct event_member member = {key, .is_argument = is_argument};
    member.kind = first == '"'                                     ? MEMBER_STRING
                  : first == '-' || (first >= '0' && first <= '9') ? MEMBER_NUMBER
                                                                   : MEMBER_OTHER;
    member.text =
        member.kind == MEMBER_OTHER ? canonical(parser, start) : arena_strndup(parser->arena, value.chars, value.size);
    ARENA_PUSH(parser->arena, parser->event.members, parser->event.count, member);
}

static void add_members(struct event_parser *parser, bool are_arguments)
{
    for (struct scalar key; json_key(parser->json, &key);) {
        const char *name = arena_strndup(parser->arena, key.chars, key.size);
        if (!are_arguments && !strcmp(name, "args") && json_enter(parser->json, '{'))
            add_members(parser, true);
        else
            add_member(parser, name, are_arguments);
    }
}

static void read_event(struct event_parser *parser)
{
    arena_reset(parser->arena);
    parser->event = (struct event){0};
    json_peek(parser->json);
    uint64_t start = input_position(parser->json->input);
    if (!json_enter(parser->json, '{')) {
        add_member(parser, "value", false);
        return;
    }
    add_members(parser, false);
    if (event_member(&parser->event, "ph", false))
        return;
    parser->event = (struct event){0};
    ARENA_PUSH(parser->arena, parser->event.members, parser->event.count,
               (struct event_member){"value", canonical(parser, start), MEMBER_OTHER});
}

bool events_visit(const char *text, size_t size, event_visitor *visit, void *context, struct error *error)
{
    struct reading reading = {arena_create()};
    struct event_parser parser = {text, json_stream_of_text(&reading, "its text", text, size),
                                  arena_child(reading.arena)};
    bool is_array = json_enter(parser.json, '[');
    for (bool is_first = true; (is_array ? json_item(parser.json) : is_first) && !interrupt_pending();
         is_first = false) {
        read_event(&parser);
        visit(context, &parser.event);
    }
    bool ok = interrupt_check(error) && json_stream_finish(parser.json, error);
    arena_destroy(reading.arena);
    return ok;
}
