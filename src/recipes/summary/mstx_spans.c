#include "recipes/summary/mstx_spans.h"

#include "base/group.h"
#include "base/join.h"
#include "base/select.h"
#include "base/sort.h"

enum { EVENT_RANGE = 2, EVENT_MARK = 3 };
static const int64_t NO_CONNECTION = 4294967295;

#define SPAN_COLUMNS "Name:text, startNs, cannNs, deviceNs, isRange"

const struct need MSTX_EVENTS_NEED = {"MSTX_EVENTS", "startNs, endNs, eventType, message:text, globalTid, connectionId",
                                      STEP_STARTS_IN};
const struct need MSTX_TASKS_NEED = {"TASK", "connectionId, deviceStartNs=startNs, deviceEndNs=endNs",
                                     .optional = true};
const struct need MSTX_STEPS_NEED = {"STEP_TIME", "id, startNs, endNs", .optional = true};

static int64_t span_of(int64_t start_ns, int64_t end_ns)
{
    return start_ns == NULL_INT || end_ns == NULL_INT ? NULL_INT : (int64_t)((uint64_t)end_ns - (uint64_t)start_ns);
}

static void add_ranges(const struct table *ranges, struct table *spans)
{
    const struct text **messages = table_texts(ranges, "message");
    const int64_t *starts = table_ints(ranges, "startNs"), *ends = table_ints(ranges, "endNs");
    const int64_t *device_starts = table_ints(ranges, "deviceStartNs"),
                  *device_ends = table_ints(ranges, "deviceEndNs");
    for (size_t row = 0; row < ranges->row_count; row++)
        TABLE_APPEND(spans, TEXT(messages[row]), INT(starts[row]), INT(span_of(starts[row], ends[row])),
                     INT(span_of(device_starts[row], device_ends[row])), INT(true));
}

/* Adds `name`, the message without its ending, which is null for a mark that neither starts nor stops. */
static struct table *name_marks(struct arena *arena, struct table *marks)
{
    const struct text **messages = table_texts(marks, "message"), **names = table_add_texts(marks, "name");
    for (size_t row = 0; row < marks->row_count; row++)
        if (text_ends_with(messages[row], "_start") || text_ends_with(messages[row], "_stop"))
            names[row] = text_new(arena, messages[row]->chars,
                                  (size_t)(strrchr(messages[row]->chars, '_') - messages[row]->chars));
    return table_drop_nulls(arena, marks, "name");
}

/* A stop closes the latest open start of its name on its thread. */
static void add_pairs(struct mapper *mapper, const struct table *marks, struct table *spans)
{
    struct arena *arena = mapper->arena;
    struct groups groups = groups_find(arena, marks, "globalTid, name");
    uint32_t *latest = memset(ARENA_ARRAY(arena, uint32_t, groups.count), 0xff, groups.count * sizeof *latest);
    uint32_t *before = ARENA_ARRAY(arena, uint32_t, marks->row_count);
    const struct text **messages = table_texts(marks, "message"), **names = table_texts(marks, "name");
    const int64_t *times = table_ints(marks, "startNs"), *device_times = table_ints(marks, "deviceStartNs");
    size_t pair_count = 0;
    for (uint32_t row = 0; row < marks->row_count; row++) {
        uint32_t *open = &latest[groups.of_row[row]], start = *open;
        if (text_ends_with(messages[row], "_start")) {
            before[row] = start;
            *open = row;
        } else if (start != NO_ROW) {
            *open = before[start];
            pair_count++;
            TABLE_APPEND(spans, TEXT(names[row]), INT(times[start]), INT(span_of(times[start], times[row])),
                         INT(span_of(device_times[start], device_times[row])), INT(false));
        }
    }
    if (2 * pair_count < marks->row_count)
        map_note(mapper, "%zu _start or _stop marks have no partner, and are left out",
                 marks->row_count - 2 * pair_count);
}

/* A span belongs to the first step in which it starts, or else to step 0. */
static void add_steps(struct mapper *mapper, struct table *spans, const struct table *steps)
{
    steps = table_sort(mapper->arena, steps, "startNs");
    const int64_t *ids = table_ints(steps, "id"), *firsts = table_ints(steps, "startNs"),
                  *lasts = table_ints(steps, "endNs");
    const int64_t *starts = table_ints(spans, "startNs");
    int64_t *step_ids = table_add_ints(spans, "StepId");
    size_t outside = 0;
    for (size_t row = 0; row < spans->row_count; row++) {
        size_t step = 0;
        while (step < steps->row_count && (starts[row] < firsts[step] || starts[row] > lasts[step]))
            step++;
        step_ids[row] = step < steps->row_count ? ids[step] : 0;
        outside += step == steps->row_count;
    }
    if (outside && steps->row_count)
        map_note(mapper, "%zu spans start in no step, and are counted in step 0", outside);
}

static void number_repeats(struct arena *arena, struct table *spans)
{
    struct groups groups = groups_find(arena, spans, "StepId, Name");
    uint32_t *seen = ARENA_ZEROS(arena, uint32_t, groups.count);
    const struct text **names = table_texts(spans, "Name");
    for (size_t row = 0; row < spans->row_count; row++)
        if (names[row] && groups.sizes[groups.of_row[row]] > 1)
            names[row] = text_printf(arena, "%s_%u", names[row]->chars, seen[groups.of_row[row]]++);
}

struct table *mstx_spans(struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    const struct table *events = map_read(mapper, &MSTX_EVENTS_NEED), *steps = map_read(mapper, &MSTX_STEPS_NEED);
    const struct table *tasks = steps ? map_read(mapper, &MSTX_TASKS_NEED) : NULL;
    if (!tasks)
        return NULL;
    const int64_t *types = table_ints(events, "eventType"), *connections = table_ints(events, "connectionId");
    bool *keep = ARENA_ARRAY(arena, bool, events->row_count);
    for (size_t row = 0; row < events->row_count; row++)
        keep[row] = types[row] == EVENT_MARK ||
                    (types[row] == EVENT_RANGE && connections[row] != NO_CONNECTION && connections[row] != NULL_INT);
    events = table_sort(arena, table_filter(arena, events, keep), "startNs");
    events = table_join(arena, events, tasks, "connectionId", JOIN_LEFT);

    struct table *spans = table_new(arena, "spans", SPAN_COLUMNS);
    add_pairs(mapper, name_marks(arena, table_between(arena, events, "eventType", EVENT_MARK, EVENT_MARK)), spans);
    add_ranges(table_between(arena, events, "eventType", EVENT_RANGE, EVENT_RANGE), spans);
    add_steps(mapper, spans, steps);
    number_repeats(arena, spans);
    table_add_constant(spans, "hasTasks", INT(tasks->row_count > 0));
    return spans;
}
