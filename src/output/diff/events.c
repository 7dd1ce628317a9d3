/* A timeline's events, with connection ids and the lanes of communication replaced by what they stand for. Any other
 * JSON is compared as a whole. */
#include <math.h>
#include <stdlib.h>

#include "base/number.h"
#include "output/diff/event_stream.h"
#include "output/diff/rows.h"
#include "output/export/trace_events.h"

struct event_reader {
    struct diff_side *side;
    struct keymap calls, lanes; /* to a place in `texts`: a call's start, or a lane's name */
    const char **texts;
    size_t text_count;
};

static const char *string_in(const struct event *event, const char *key, bool is_argument)
{
    const struct event_member *member = event_member(event, key, is_argument);
    return member && member->kind == MEMBER_STRING ? member->text : "";
}

static bool number_of(const struct event_member *member, double *value)
{
    return member && member->kind == MEMBER_NUMBER && number_parse_real(member->text, strlen(member->text), value);
}

static uint64_t whole_of(const struct event_member *member)
{
    double value;
    return number_of(member, &value) && value >= 0 && value < 0x1p63 ? (uint64_t)value : 0;
}

static uint64_t lane_of(const struct event *event)
{
    return whole_of(event_member(event, "pid", false)) << 32 | (uint32_t)whole_of(event_member(event, "tid", false));
}

static void remember(struct event_reader *reader, struct keymap *map, uint64_t key, const char *text)
{
    struct arena *arena = reader->side->arena;
    *keymap_at(map, key) = (uint32_t)ARENA_PUSH(arena, reader->texts, reader->text_count, arena_strdup(arena, text));
}

static void learn_names(void *context, struct event *event)
{
    struct event_reader *reader = context;
    const struct event_member *connection = event_member(event, "connection_id", true);
    if (connection && event_member(event, "Thread Id", true))
        remember(reader, &reader->calls, whole_of(connection), string_in(event, "ts", false));
    if (!strcmp(string_in(event, "name", false), "thread_name") && (lane_of(event) >> 37 & 31) == LAYER_HCCL)
        remember(reader, &reader->lanes, lane_of(event), string_in(event, "name", true));
}

static void add_text(struct diff_side *side, const char *key, const char *text)
{
    diff_add_exact(side, key, text, strlen(text));
}

static void add_time(struct diff_side *side, const char *key, const char *microseconds)
{
    long double value = diff_parse_number(microseconds);
    diff_add_number(side, key, microseconds, (struct diff_number){value, side->options->tolerance_ns / 1000, true});
}

static void add_call(struct event_reader *reader, const char *key, uint64_t connection)
{
    uint32_t call = keymap_get(&reader->calls, connection);
    if (call == NO_ROW)
        add_text(reader->side, key, "none");
    else
        add_time(reader->side, key, reader->texts[call]);
}

static void add_value(struct diff_side *side, const struct event_member *member)
{
    char digits[NUMBER_SIZE];
    double number;
    if (number_of(member, &number)) {
        long double exact = diff_parse_number(member->text);               /* a double cannot hold a timestamp */
        if (number != 0 && number == floor(number) && fabs(number) < 1e15) /* the same, sooner */
            memcpy(digits + number_format_int(digits, (int64_t)number), ".0", sizeof ".0");
        else
            number_format_real(digits, number);
        if (!strcmp(member->key, "ts") || !strcmp(member->key, "dur"))
            add_time(side, member->key, member->text);
        else if (!strcmp(member->key, "pid") || !strcmp(member->key, "tid"))
            add_text(side, member->key, digits);
        else
            diff_add_number(side, member->key, member->text, (struct diff_number){exact, 0, exact == floorl(exact)});
    } else if (member) {
        (member->kind == MEMBER_STRING && !strcmp(member->key, "ts") ? add_time : add_text)(side, member->key,
                                                                                            member->text);
    }
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(((const struct event_member *)a)->key, ((const struct event_member *)b)->key);
}

/* In order of their keys, as a row's numbers are compared in turn. */
static void add_arguments(struct diff_side *side, struct event *event)
{
    size_t count = 0;
    for (size_t i = 0; i < event->count; i++)
        if (event->members[i].is_argument && strcmp(event->members[i].key, "connection_id") != 0)
            event->members[count++] = event->members[i];
    qsort(event->members, count, sizeof *event->members, compare_keys);
    for (size_t i = 0; i < count; i++)
        add_value(side, &event->members[i]);
}

static void add_event(void *context, struct event *event)
{
    static const char *const KEYS[] = {"ph", "pid", "ts", "dur", "cat", "bp"};
    struct event_reader *reader = context;
    struct diff_side *side = reader->side;
    const char *name = string_in(event, "name", false), *phase = string_in(event, "ph", false);
    uint32_t lane = strncmp(name, "process_", strlen("process_")) ? keymap_get(&reader->lanes, lane_of(event)) : NO_ROW;
    if (diff_is_ignored(side->options, name) || (lane != NO_ROW && !strcmp(name, "thread_sort_index")))
        return;
    if (!event_member(event, "ph", false)) {
        add_value(side, event->members);
        diff_end_row(side, false);
        return;
    }
    bool is_launch = !strcmp(string_in(event, "cat", false), "HostToDevice");
    add_text(side, "name", is_launch ? "HostToDevice" : name);
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        add_value(side, event_member(event, KEYS[i], false));
    if (lane == NO_ROW)
        add_value(side, event_member(event, "tid", false));
    else
        add_text(side, "tid", reader->texts[lane]);
    if (is_launch)
        add_call(reader, "id", strtoull(string_in(event, "id", false), NULL, 10) >> 32);
    else
        add_value(side, event_member(event, "id", false));
    const struct event_member *connection = event_member(event, "connection_id", true);
    if (connection)
        add_call(reader, "connection_id", whole_of(connection));
    add_arguments(side, event);
    diff_end_row(side, *phase == 'M' || *phase == 'C');
}

bool diff_read_json(struct diff_side *side, const char *text, size_t size, struct error *error)
{
    struct event_reader reader = {side, {side->arena}, {side->arena}};
    return events_visit(text, size, learn_names, &reader, error) && events_visit(text, size, add_event, &reader, error);
}
