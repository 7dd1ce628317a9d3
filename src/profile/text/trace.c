#include "profile/text/trace.h"

#include "base/buffer.h"
#include "base/cpu.h"
#include "base/table.h"
#include "profile/text/json_quick.h"

enum { NAME_SLOTS = 256, MOST_OPEN = 4096, OWN_SCALARS = 3, SCALARS = OWN_SCALARS + MOST_TRACE_ARGS };

/* An event, with the memory of its characters: the stream's own last only until the next value. */
struct held_event {
    struct trace_event event;
    struct buffer buffers[SCALARS];
    uint64_t filled; /* a bit for each scalar */
};

struct trace {
    struct json_stream *json;
    struct arena *arena;
    trace_visitor *visit;
    void *context;
    struct scalar arg_names[MOST_TRACE_ARGS];
    uint8_t arg_slots[NAME_SLOTS]; /* a hash table of arg numbers, from 1 */
    struct held_event *current;
    struct held_event *open[MOST_OPEN]; /* B events; those past `open_count` are spare */
    size_t open_count, event_count, unpaired_count, timeless_count;
    bool is_irregular, has_list;
};

static struct scalar *scalar_at(struct held_event *held, size_t index)
{
    struct trace_event *event = &held->event;
    if (index >= OWN_SCALARS)
        return &event->args[index - OWN_SCALARS];
    return index == 0 ? &event->name : index == 1 ? &event->category : &event->id;
}

static struct held_event *held_event_create(struct arena *arena)
{
    struct held_event *held = ARENA_NEW(arena, struct held_event);
    for (size_t i = 0; i < SCALARS; i++) {
        held->buffers[i].arena = arena;
        scalar_at(held, i)->chars = "";
    }
    return held;
}

static ALWAYS_INLINE void hold(struct held_event *held, size_t index, struct scalar value)
{
    struct buffer *buffer = &held->buffers[index];
    if (UNLIKELY(value.size >= buffer->capacity)) {
        buffer->size = 0;
        buffer_extend(buffer, value.size + 1);
    }
    value.chars = memcpy(buffer->bytes, value.chars, value.size);
    *scalar_at(held, index) = value;
    held->filled |= (uint64_t)1 << index;
}

static void clear(struct held_event *held)
{
    for (; held->filled; held->filled &= held->filled - 1)
        *scalar_at(held, (size_t)__builtin_ctzll(held->filled)) = (struct scalar){""};
    struct trace_event *event = &held->event;
    event->phase = 0;
    event->pid = event->tid = event->start_ns = event->end_ns = NULL_INT;
}

/* The slot that holds the name, or the free one where it would go. */
static ALWAYS_INLINE uint8_t *slot_of(struct trace *trace, struct scalar name)
{
    size_t slot = name.size ? name.size * 37 + (uint8_t)name.chars[0] * 5U + (uint8_t)name.chars[name.size - 1] : 0;
    for (;; slot++) {
        uint8_t *number = &trace->arg_slots[slot % NAME_SLOTS];
        if (!*number || (trace->arg_names[*number - 1].size == name.size &&
                         !memcmp(trace->arg_names[*number - 1].chars, name.chars, name.size)))
            return number;
    }
}

static void read_args(struct trace *trace)
{
    if (!json_enter(trace->json, '{'))
        return;
    for (struct scalar key; json_key(trace->json, &key);) {
        size_t number = *slot_of(trace, key);
        if (number)
            hold(trace->current, OWN_SCALARS + number - 1, json_scalar(trace->json));
    }
}

static int64_t track_of(struct scalar value)
{
    int64_t number = scalar_int(value);
    if (LIKELY(number != NULL_INT) || value.kind != SCALAR_STRING)
        return number;
    uint64_t hash = 0;
    for (size_t i = 0; i < value.size; i++)
        hash = (hash ^ (uint8_t)value.chars[i]) * 0x100000001b3;
    return -2 - (int64_t)(hash >> 2);
}

static void begin_span(struct trace *trace)
{
    if (trace->open_count == MOST_OPEN) {
        input_fail(trace->json->input, "over %d B events are open at once", MOST_OPEN);
        return;
    }
    struct held_event *spare = trace->open[trace->open_count];
    trace->open[trace->open_count++] = trace->current;
    trace->current = spare ? spare : held_event_create(trace->arena);
}

static void end_span(struct trace *trace)
{
    struct held_event *end = trace->current;
    for (size_t i = trace->open_count; i--;) {
        struct held_event *span = trace->open[i];
        if (span->event.pid != end->event.pid || span->event.tid != end->event.tid)
            continue;
        for (size_t index = OWN_SCALARS; index < SCALARS; index++)
            if (end->filled >> index & 1)
                hold(span, index, *scalar_at(end, index));
        span->event.phase = 'X';
        span->event.end_ns = end->event.start_ns;
        trace->visit(trace->context, &span->event);
        for (trace->open_count--; i < trace->open_count; i++)
            trace->open[i] = trace->open[i + 1];
        trace->open[i] = span;
        return;
    }
    trace->unpaired_count++;
}

static void deliver(struct trace *trace, int64_t duration_ns)
{
    struct trace_event *event = &trace->current->event;
    trace->event_count++;
    if (event->start_ns == NULL_INT || duration_ns == NULL_INT ||
        __builtin_add_overflow(event->start_ns, duration_ns, &event->end_ns))
        event->end_ns = NULL_INT;
    trace->timeless_count += event->phase == 'X' && event->end_ns == NULL_INT;
    if (event->phase == 'B')
        begin_span(trace);
    else if (event->phase == 'E')
        end_span(trace);
    else
        trace->visit(trace->context, event);
}

static ALWAYS_INLINE char *read_args_quickly(struct trace *trace, char *at)
{
    struct scalar key, value;
    for (at = quick_space(at + 1); at && *at != '}'; at = quick_next(at)) {
        if (!(at = quick_key(at, &key)))
            return NULL;
        size_t number = *slot_of(trace, key);
        if (!(at = quick_value(at, number != 0, &value)))
            return NULL;
        if (number) {
            trace->current->event.args[number - 1] = value;
            trace->current->filled |= (uint64_t)1 << (OWN_SCALARS + number - 1);
        }
    }
    return at ? at + 1 : NULL;
}

/* Comparing the text with each key, where read_members first looks for the key's end, lets the CPU run ahead. */
#define TAKE_KEY(key) (!memcmp(at, "\"" key "\":", sizeof(key) + 2) && (at = quick_space(at + sizeof(key) + 2)))

/* What read_members does, for an event that is plain and whole in the window; nothing is copied. False, with the
 * input where it was, for any other. */
static bool read_event_quickly(struct trace *trace)
{
    struct held_event *held = trace->current;
    struct trace_event *event = &held->event;
    struct scalar key, ignored, ts = {""}, dur = {""}, pid = {""}, tid = {""}, phase = {""};
    char *at = quick_space(trace->json->input->at + 1);
    clear(held);
    held->filled = (1 << OWN_SCALARS) - 1;
    while (at && *at != '}') {
        if (TAKE_KEY("name"))
            at = quick_value(at, true, &event->name);
        else if (TAKE_KEY("pid"))
            at = quick_value(at, true, &pid);
        else if (TAKE_KEY("tid"))
            at = quick_value(at, true, &tid);
        else if (TAKE_KEY("ts"))
            at = quick_value(at, true, &ts);
        else if (TAKE_KEY("ph"))
            at = quick_value(at, true, &phase);
        else if (TAKE_KEY("dur"))
            at = quick_value(at, true, &dur);
        else if (TAKE_KEY("args"))
            at = *at == '{' ? read_args_quickly(trace, at) : NULL;
        else if (TAKE_KEY("cat"))
            at = quick_value(at, true, &event->category);
        else if (TAKE_KEY("id"))
            at = quick_value(at, true, &event->id);
        else if ((at = quick_key(at, &key)))
            at = quick_value(at, false, &ignored);
        at = at ? quick_next(at) : NULL;
    }
    /* A B event outlives the window. */
    if (!at || !phase.size || *phase.chars == 'B')
        return false;
    trace->json->input->at = at + 1;
    event->phase = *phase.chars;
    event->pid = track_of(pid);
    event->tid = track_of(tid);
    event->start_ns = scalar_ns(ts);
    deliver(trace, dur.size ? scalar_ns(dur) : NULL_INT);
    return true;
}

/* Reads an object's members. True if it stopped inside a list of traceEvents, so that the object is no event. */
static bool read_members(struct trace *trace)
{
    struct json_stream *json = trace->json;
    struct held_event *held = trace->current;
    struct trace_event *event = &held->event;
    int64_t duration_ns = NULL_INT;
    clear(held);
    for (struct scalar key; json_key(json, &key);) {
        if (scalar_is(key, "ts")) {
            event->start_ns = scalar_ns(json_scalar(json));
        } else if (scalar_is(key, "ph")) {
            struct scalar phase = json_scalar(json);
            event->phase = (char)(phase.size ? *phase.chars : 0);
        } else if (scalar_is(key, "pid")) {
            event->pid = track_of(json_scalar(json));
        } else if (scalar_is(key, "tid")) {
            event->tid = track_of(json_scalar(json));
        } else if (scalar_is(key, "dur")) {
            duration_ns = scalar_ns(json_scalar(json));
        } else if (scalar_is(key, "name")) {
            hold(held, 0, json_scalar(json));
        } else if (scalar_is(key, "cat")) {
            hold(held, 1, json_scalar(json));
        } else if (scalar_is(key, "id")) {
            hold(held, 2, json_scalar(json));
        } else if (scalar_is(key, "args")) {
            read_args(trace);
        } else if (scalar_is(key, "traceEvents") && json_enter(json, '[')) {
            return trace->has_list = true;
        }
    }
    if (event->phase && !json->input->failure)
        deliver(trace, duration_ns);
    return false;
}

/* What lies between events is not held to JSON's grammar, only compared with it. */
static void read_pieces(struct trace *trace)
{
    struct json_stream *json = trace->json;
    char last = 0;
    size_t depth = 0;
    bool is_wrapped = false;
    for (char c; (c = json_peek(json)); last = c) {
        bool is_after_value = last == '{' || last == ']';
        if (c == '{') {
            trace->is_irregular |= is_after_value;
            if (!read_event_quickly(trace) && json_enter(json, '{') && read_members(trace))
                c = '[', is_wrapped = true, depth++;
        } else if (c == '[' || c == ',' || c == ']') {
            trace->is_irregular |= c == '[' ? last != 0 : !depth || (c == ',' ? !is_after_value : last == ',');
            depth = c == '[' ? depth + 1 : depth - (c == ']' && depth);
            json->input->at++;
            json->is_first = false;
            if (c == ']' && is_wrapped && json_peek(json) != '[') {
                is_wrapped = false;
                for (struct scalar key; json_key(json, &key);)
                    continue;
            }
        } else {
            json_unexpected(json, "an event");
        }
    }
    if (depth || !last)
        json_unexpected(json, "an event");
}

bool trace_read(struct reading *reading, const char *path, const char *const *arg_names, trace_visitor *visit,
                void *context, struct error *error)
{
    struct json_stream *json = json_stream_open(reading, path, error);
    if (!json)
        return false;
    struct trace *trace = ARENA_NEW(reading->arena, struct trace);
    trace->json = json;
    trace->arena = reading->arena;
    trace->visit = visit;
    trace->context = context;
    trace->current = held_event_create(reading->arena);
    for (size_t i = 0; arg_names[i]; i++) {
        if (i == MOST_TRACE_ARGS)
            fatal("too many args are wanted of a trace");
        trace->arg_names[i] = (struct scalar){arg_names[i], (uint32_t)strlen(arg_names[i])};
        *slot_of(trace, trace->arg_names[i]) = (uint8_t)(i + 1);
    }
    read_pieces(trace);
    const char *name = json->input->name;
    reading->counts.rows += trace->event_count;
    if (!json_stream_finish(json, error) && !(json->is_cut_short && trace->event_count))
        return false;
    if (!trace->event_count)
        return error_set_kind(error, ERROR_LACKING, "%s holds no trace event", name);
    if (json->is_cut_short)
        reading_note(reading, "%s has no closing bracket (was its export cut short?); every whole event is used", name);
    else if (trace->is_irregular)
        reading_note(reading, "%s has stray commas or brackets between its events; every whole event is used", name);
    if (trace->timeless_count)
        reading_note(reading, "%s has events whose ts or dur is missing or not a number", name);
    if (trace->unpaired_count + trace->open_count)
        reading_note(reading, "%s has B or E events with no partner, which are left out", name);
    return true;
}
