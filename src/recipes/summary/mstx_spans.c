#include "recipes/summary/mstx_spans.h"

#include "base/group.h"
#include "base/join.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/spans.h"

enum { EVENT_RANGE = 2, EVENT_MARK = 3 };
static const int64_t NO_CONNECTION = 4294967295;

#define SPAN_COLUMNS "Name:text, startNs, frameworkNs, cannNs, deviceNs, isRange"

const struct need MSTX_EVENTS_NEED = {"MSTX_EVENTS", "startNs, endNs, eventType, message:text, globalTid, connectionId",
                                      STEP_STARTS_IN};
const struct need MSTX_TASKS_NEED = {"TASK", "connectionId, deviceStartNs=startNs, deviceEndNs=endNs",
                                     .optional = true};
const struct need MSTX_STEPS_NEED = {"STEP_TIME", "id, startNs, endNs", .optional = true};

/* A range is named by its path from the outermost one around it: "step::forward". As with the peer, ranges nest by
 * time alone, whatever their threads, and ranges with the same times share the innermost one's name. */
static struct table *name_by_nesting(struct arena *arena, struct table *ranges)
{
    enum { DEEPEST = 100 };
    const uint32_t *order = table_order(arena, ranges, "startNs, -endNs");
    const int64_t *starts = table_ints(ranges, "startNs"), *ends = table_ints(ranges, "endNs");
    const struct text **messages = table_texts(ranges, "message"), **paths = table_add_texts(ranges, "message");
    const uint32_t *parents = spans_parents(arena, ranges, NULL, order);
    uint32_t *depths = ARENA_ARRAY(arena, uint32_t, ranges->row_count);
    for (size_t i = 0; i < ranges->row_count; i++) {
        uint32_t row = order[i], parent = parents[row];
        depths[row] = parent == NO_ROW ? 1 : depths[parent] + 1;
        const struct text *outer = parent != NO_ROW && depths[row] < DEEPEST ? paths[parent] : NULL;
        bool is_nested = *text_chars(outer) && *text_chars(messages[row]);
        paths[row] = is_nested ? text_printf(arena, "%s::%s", outer->chars, messages[row]->chars) : messages[row];
    }
    for (size_t i = ranges->row_count; i-- > 1;)
        if (starts[order[i - 1]] == starts[order[i]] && ends[order[i - 1]] == ends[order[i]] && paths[order[i]])
            paths[order[i - 1]] = paths[order[i]];
    return ranges;
}

static void add_ranges(const struct table *ranges, struct table *spans)
{
    const struct text **messages = table_texts(ranges, "message");
    const int64_t *starts = table_ints(ranges, "startNs"), *ends = table_ints(ranges, "endNs");
    const int64_t *device_starts = table_ints(ranges, "deviceStartNs"),
                  *device_ends = table_ints(ranges, "deviceEndNs");
    for (size_t row = 0; row < ranges->row_count; row++)
        TABLE_APPEND(spans, TEXT(messages[row]), INT(starts[row]), INT(NULL_INT),
                     INT(difference_of(ends[row], starts[row])),
                     INT(difference_of(device_ends[row], device_starts[row])), INT(true));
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

/* Adds frameworkNs: when PyTorch made each mark. */
static bool add_framework_times(struct mapper *mapper, struct table *marks)
{
    static const struct need CONNECTIONS = {"CONNECTION_IDS", "id, connectionId", .optional = true};
    static const struct need CALLS = {"PYTORCH_API", "connectionId, startNs", .optional = true};
    struct arena *arena = mapper->arena;
    const struct table *connections = map_read(mapper, &CONNECTIONS);
    const struct table *calls = connections ? map_read(mapper, &CALLS) : NULL;
    if (!calls)
        return false;
    connections =
        table_take(arena, connections, table_lookup(arena, marks, connections, "connectionId"), marks->row_count);
    calls = table_take(arena, calls, table_lookup(arena, connections, calls, "id=connectionId"), marks->row_count);
    table_add_column(marks, "frameworkNs", COLUMN_INT, table_column(calls, "startNs")->cells);
    return true;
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
    const int64_t *framework_times = table_ints(marks, "frameworkNs");
    size_t pair_count = 0;
    for (uint32_t row = 0; row < marks->row_count; row++) {
        uint32_t *open = &latest[groups.of_row[row]], start = *open;
        if (text_ends_with(messages[row], "_start")) {
            before[row] = start;
            *open = row;
        } else if (start != NO_ROW) {
            *open = before[start];
            pair_count++;
            TABLE_APPEND(spans, TEXT(names[row]), INT(times[start]),
                         INT(difference_of(framework_times[row], framework_times[start])),
                         INT(difference_of(times[row], times[start])),
                         INT(difference_of(device_times[row], device_times[start])), INT(false));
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

struct table *mstx_spans(struct mapper *mapper, bool with_framework)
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
    struct table *marks = name_marks(arena, table_between(arena, events, "eventType", EVENT_MARK, EVENT_MARK));
    table_add_ints(marks, "frameworkNs");
    if (with_framework && marks->row_count && !add_framework_times(mapper, marks))
        return NULL;
    add_pairs(mapper, marks, spans);
    add_ranges(name_by_nesting(arena, table_between(arena, events, "eventType", EVENT_RANGE, EVENT_RANGE)), spans);
    add_steps(mapper, spans, steps);
    number_repeats(arena, spans);
    table_add_constant(spans, "hasTasks", INT(tasks->row_count > 0));
    return spans;
}
