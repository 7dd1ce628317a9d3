#include "recipes/timeline/trace.h"

#include "base/number.h"
#include "recipes/communication/json_text.h"
#include "recipes/diagnosis/op_class.h"

enum { EVENTS_A_BATCH = 1 << 14 };

/* Perfetto knows a thread by its id alone, so no two processes or threads share one. */
struct writer {
    struct spool *spool;
    struct buffer *json;
    struct arena *arena; /* for one rank */
    const struct reducer *reducer;
    int64_t rank, zero_ns; /* the trace's time 0 on this rank's clock */
    size_t pid, last_id;
};

/* Perfetto 47 multiplies a double by 1000 and truncates, so 1.001 loses a nanosecond and nested slices may cross. Such
 * a number gets a tenth of a nanosecond more, which later versions round away. */
static void put_microseconds(struct buffer *json, int64_t ns)
{
    char chars[NUMBER_SIZE];
    bool falls_short = ns < INT64_MAX / 16 && (double)ns / 1000 * 1000 < (double)ns;
    buffer_append(json, chars,
                  falls_short ? number_format_scaled(chars, 10 * ns + 1, 4) : number_format_scaled(chars, ns, 3));
}

static void put_times(const struct writer *self, int64_t start_ns, int64_t duration_ns)
{
    put_microseconds(self->json, start_ns - self->zero_ns);
    buffer_puts(self->json, ",\"dur\":");
    put_microseconds(self->json, duration_ns);
}

/* Names a process or a thread, and keeps them in order. */
static void put_metadata(const struct writer *self, const char *kind, size_t id, const struct text *name)
{
    buffer_printf(self->json, "%s\n{\"ph\":\"M\",\"pid\":%zu,\"tid\":%zu,\"name\":\"%s_name\",\"args\":{\"name\":",
                  id > 1 ? "," : "", self->pid, id, kind);
    put_string(self->json, name);
    buffer_printf(
        self->json,
        "}},\n{\"ph\":\"M\",\"pid\":%zu,\"tid\":%zu,\"name\":\"%s_sort_index\",\"args\":{\"sort_index\":%zu}}",
        self->pid, id, kind, id);
}

/* Returns how each of its slices begins. */
static const struct text *begin_track(struct writer *self, const struct text *name)
{
    put_metadata(self, "thread", ++self->last_id, name);
    return text_printf(self->arena, ",\n{\"ph\":\"X\",\"pid\":%zu,\"tid\":%zu,\"ts\":", self->pid, self->last_id);
}

static void put_text(struct buffer *json, const struct text *text)
{
    buffer_append(json, text->chars, text->size);
}

/* Each row's cell as `"key":"cell"`, so that it is escaped once; null where the cell is. */
static const struct text **members_of(struct arena *arena, const struct table *table, const char *column,
                                      const char *key)
{
    const struct text **cells = table_texts(table, column);
    const struct text **members = ARENA_ZEROS(arena, const struct text *, table->row_count);
    struct buffer member = {.arena = arena};
    for (size_t row = 0; row < table->row_count; row++) {
        if (!cells[row])
            continue;
        member.size = 0;
        buffer_printf(&member, "\"%s\":", key);
        put_string(&member, cells[row]);
        members[row] = text_new(arena, member.bytes, member.size);
    }
    return members;
}

struct words {
    const struct text **names, **types, **labels, **shapes, **stacks;
    const int64_t *classes;
};

static struct words read_words(const struct writer *self)
{
    struct arena *arena = self->arena;
    const struct table *operators = reduce_of_rank(self->reducer, arena, "operators", self->rank);
    const struct table *details = reduce_of_rank(self->reducer, arena, "details", self->rank);
    return (struct words){members_of(arena, operators, "name", "name"), members_of(arena, operators, "type", "type"),
                          members_of(arena, details, "label", "name"),  members_of(arena, details, "shapes", "shapes"),
                          members_of(arena, details, "stack", "stack"), table_ints(operators, "class")};
}

static void put_words(struct buffer *json, const struct words *words, int64_t op, int64_t detail)
{
    buffer_puts(json, ",\"cat\":\"");
    buffer_puts(json, op_class_name((enum op_class)words->classes[op]));
    buffer_puts(json, "\",");
    put_text(json, words->labels[detail] ? words->labels[detail] : words->names[op]);
    const struct text *const arguments[] = {words->types[op], words->shapes[detail], words->stacks[detail]};
    bool is_open = false;
    for (size_t i = 0; i < COUNT_OF(arguments); i++) {
        if (!arguments[i])
            continue;
        buffer_puts(json, is_open ? "," : ",\"args\":{");
        put_text(json, arguments[i]);
        is_open = true;
    }
    buffer_puts(json, is_open ? "}}" : "}");
}

static bool put_events(const struct writer *self, const struct words *words, const struct text *opening, size_t first,
                       size_t count)
{
    struct arena_mark mark = arena_mark(self->arena);
    const struct table *events = reduce_rows_of_rank(self->reducer, self->arena, "events", self->rank, first, count);
    const int64_t *starts = table_ints(events, "startNs"), *durations = table_ints(events, "durationNs");
    const int64_t *operators = table_ints(events, "operator"), *details = table_ints(events, "detail");
    bool ok = true;
    for (size_t row = 0; ok && row < events->row_count; row++) {
        put_text(self->json, opening);
        put_times(self, starts[row], durations[row]);
        put_words(self->json, words, operators[row], details[row]);
        ok = spool_flush(self->spool);
    }
    arena_rewind(self->arena, mark);
    return ok;
}

static void put_steps(struct writer *self)
{
    const struct table *steps = reduce_of_rank(self->reducer, self->arena, "steps", self->rank);
    const int64_t *starts = table_ints(steps, "startNs"), *ends = table_ints(steps, "endNs");
    const struct text *opening = steps->row_count ? begin_track(self, text_of(self->arena, "Steps")) : NULL;
    for (size_t row = 0; row < steps->row_count; row++) {
        put_text(self->json, opening);
        put_times(self, starts[row], ends[row] - starts[row]);
        buffer_printf(self->json, ",\"cat\":\"step\",\"name\":\"Step %lld\"}",
                      (long long)table_ints(steps, "step")[row]);
    }
}

static bool put_rank(struct writer *self)
{
    self->pid = ++self->last_id;
    put_metadata(self, "process", self->pid, text_printf(self->arena, "Rank %lld", (long long)self->rank));
    put_steps(self);
    struct words words = read_words(self);
    const struct table *tracks = reduce_of_rank(self->reducer, self->arena, "tracks", self->rank);
    bool ok = true;
    for (size_t track = 0, first = 0; ok && track < tracks->row_count; track++) {
        const struct text *opening = begin_track(self, table_texts(tracks, "name")[track]);
        size_t end = first + (size_t)table_ints(tracks, "count")[track];
        for (size_t count; ok && first < end; first += count)
            ok = put_events(self, &words, opening, first, count = MIN_OF(end - first, (size_t)EVENTS_A_BATCH));
    }
    return ok;
}

void trace_fill(struct spool *spool, const void *context)
{
    const struct trace *trace = context;
    struct writer self = {spool, &spool->buffer, arena_temporary(trace->reducer.arena), &trace->reducer};
    buffer_puts(self.json, "{\"traceEvents\":[");
    bool ok = true;
    for (size_t row = 0; ok && row < trace->ranks->row_count; row++) {
        int64_t offset_ns = table_ints(trace->ranks, "ClockOffsetNs")[row];
        self.rank = table_ints(trace->ranks, "Rank")[row];
        self.zero_ns = trace->origin_ns + (offset_ns == NULL_INT ? 0 : offset_ns);
        ok = put_rank(&self);
        arena_reset(self.arena);
        store_release_pages(trace->reducer.store);
    }
    buffer_printf(self.json, "\n],\"displayTimeUnit\":\"ns\",\"otherData\":{\"origin_ns\":\"%lld\"}}\n",
                  (long long)trace->origin_ns);
    arena_destroy(self.arena);
}
