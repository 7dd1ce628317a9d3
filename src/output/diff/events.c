/* A timeline's events, with connection ids and the lanes of communication replaced by what they stand for. Any other
 * JSON is compared as a whole. */
#include <jansson.h>
#include <math.h>
#include <stdlib.h>

#include "base/interrupt.h"
#include "base/number.h"
#include "output/diff/rows.h"
#include "output/export/trace_events.h"

struct event_reader {
    struct diff_side *side;
    struct keymap calls, lanes; /* to a place in `texts`: a call's start, or a lane's name */
    const char **texts;
    size_t text_count;
};

static const char *string_in(const json_t *object, const char *key)
{
    const char *string = json_string_value(json_object_get(object, key));
    return string ? string : "";
}

/* Integers may be over 2^63, so all numbers are read as doubles. */
static uint64_t whole_in(const json_t *object, const char *key)
{
    double value = json_number_value(json_object_get(object, key));
    return value >= 0 && value < 0x1p63 ? (uint64_t)value : 0;
}

static uint64_t lane_of(const json_t *event)
{
    return whole_in(event, "pid") << 32 | (uint32_t)whole_in(event, "tid");
}

static void remember(struct event_reader *reader, struct keymap *map, uint64_t key, const char *text)
{
    struct arena *arena = reader->side->arena;
    *keymap_at(map, key) = (uint32_t)ARENA_PUSH(arena, reader->texts, reader->text_count, arena_strdup(arena, text));
}

static void learn_names(struct event_reader *reader, json_t *event)
{
    const json_t *arguments = json_object_get(event, "args");
    if (json_object_get(arguments, "Thread Id") && json_object_get(arguments, "connection_id"))
        remember(reader, &reader->calls, whole_in(arguments, "connection_id"), string_in(event, "ts"));
    if (!strcmp(string_in(event, "name"), "thread_name") && (whole_in(event, "pid") >> 5 & 31) == LAYER_HCCL)
        remember(reader, &reader->lanes, lane_of(event), string_in(arguments, "name"));
}

static void add_text(struct diff_side *side, const char *key, const char *text)
{
    diff_add_exact(side, key, text, strlen(text));
}

static void add_time(struct diff_side *side, const char *key, const char *microseconds)
{
    long double value = strtold(microseconds, NULL);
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

static void add_value(struct diff_side *side, const char *key, const json_t *value)
{
    char digits[NUMBER_SIZE];
    double number = json_number_value(value);
    if (json_is_number(value)) {
        number_format_real(digits, number);
        if (!strcmp(key, "ts") || !strcmp(key, "dur"))
            add_time(side, key, digits);
        else if (!strcmp(key, "pid") || !strcmp(key, "tid"))
            add_text(side, key, digits);
        else
            diff_add_number(side, key, digits, (struct diff_number){number, 0, number == floor(number)});
    } else if (json_is_string(value)) {
        (strcmp(key, "ts") ? add_text : add_time)(side, key, json_string_value(value));
    } else if (value) {
        char *dump = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_SORT_KEYS);
        add_text(side, key, dump ? dump : "");
        free(dump);
    }
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* In order of their keys, as a row's numbers are compared in turn. */
static void add_arguments(struct diff_side *side, json_t *arguments)
{
    const char **keys = heap_resize(NULL, json_object_size(arguments) + 1, sizeof *keys), *key;
    size_t count = 0;
    json_t *value;
    json_object_foreach(arguments, key, value)
    {
        if (strcmp(key, "connection_id") != 0)
            keys[count++] = key;
    }
    qsort(keys, count, sizeof *keys, compare_keys);
    for (size_t i = 0; i < count; i++)
        add_value(side, keys[i], json_object_get(arguments, keys[i]));
    free(keys);
}

static void add_event(struct event_reader *reader, json_t *event)
{
    static const char *const KEYS[] = {"ph", "pid", "ts", "dur", "cat", "bp"};
    struct diff_side *side = reader->side;
    const char *name = string_in(event, "name"), *phase = string_in(event, "ph");
    uint32_t lane = strncmp(name, "process_", strlen("process_")) ? keymap_get(&reader->lanes, lane_of(event)) : NO_ROW;
    if (diff_is_ignored(side->options, name) || (lane != NO_ROW && !strcmp(name, "thread_sort_index")))
        return;
    if (!json_object_get(event, "ph")) {
        add_value(side, "value", event);
        diff_end_row(side, false);
        return;
    }
    bool is_launch = !strcmp(string_in(event, "cat"), "HostToDevice");
    add_text(side, "name", is_launch ? "HostToDevice" : name);
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        add_value(side, KEYS[i], json_object_get(event, KEYS[i]));
    if (lane == NO_ROW)
        add_value(side, "tid", json_object_get(event, "tid"));
    else
        add_text(side, "tid", reader->texts[lane]);
    json_t *arguments = json_object_get(event, "args");
    if (is_launch)
        add_call(reader, "id", strtoull(string_in(event, "id"), NULL, 10) >> 32);
    else
        add_value(side, "id", json_object_get(event, "id"));
    if (json_object_get(arguments, "connection_id"))
        add_call(reader, "connection_id", whole_in(arguments, "connection_id"));
    add_arguments(side, arguments);
    diff_end_row(side, *phase == 'M' || *phase == 'C');
}

/* An array is parsed an item at a time, as a tree of it all would take ten times its size. */
static bool each_event(struct event_reader *reader, const char *text, size_t size,
                       void (*visit)(struct event_reader *, json_t *), struct error *error)
{
    static const char SPACE[] = " \t\r\n";
    const char *at = text + strspn(text, SPACE), *end = text + size;
    bool is_array = *at == '[';
    at += is_array ? 1 + strspn(at + 1, SPACE) : 0;
    while (!(is_array && *at == ']') && interrupt_check(error)) {
        json_error_t problem;
        json_t *event = json_loadb(at, (size_t)(end - at),
                                   JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &problem);
        if (!event)
            return error_set(error, "it is not JSON near byte %zu: %s", (size_t)(at - text), problem.text);
        visit(reader, event);
        json_decref(event);
        if (!is_array)
            break;
        at += problem.position;
        at += strspn(at, SPACE);
        at += *at == ',' ? 1 + strspn(at + 1, SPACE) : 0;
    }
    return interrupt_check(error);
}

bool diff_read_json(struct diff_side *side, const char *text, size_t size, struct error *error)
{
    struct event_reader reader = {side, {side->arena}, {side->arena}};
    return each_event(&reader, text, size, learn_names, error) && each_event(&reader, text, size, add_event, error);
}
