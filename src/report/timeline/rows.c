#include "report/timeline/rows.h"

#include "base/group.h"
#include "base/select.h"
#include "base/sort.h"

#define ROW_KEYS "layer, class, name, type"

/* The operators' layer, class, name and type, without the last two for those that get no row of their own. */
static struct table *row_keys(struct arena *scratch, const struct rank_events *self)
{
    struct table *keys = table_select(scratch, self->operators, ROW_KEYS);
    struct groups same = groups_find(scratch, keys, ROW_KEYS);
    if (same.count <= MOST_TIMELINE_ROWS)
        return keys;
    struct table *totals = table_with_rows(scratch, "totals", same.count);
    table_add_constant(totals, "ns", REAL(0));
    double *ns = table_reals(totals, "ns");
    const int64_t *operators = table_ints(self->events, "operator"),
                  *durations = table_ints(self->events, "durationNs");
    for (size_t row = 0; row < self->events->row_count; row++)
        ns[same.of_row[operators[row]]] += (double)durations[row];
    const uint32_t *order = table_order(scratch, totals, "-ns");
    bool *is_named = ARENA_ZEROS(scratch, bool, same.count);
    for (size_t i = 0; i < MOST_TIMELINE_ROWS; i++)
        is_named[order[i]] = true;
    uint32_t *rows = ARENA_ARRAY(scratch, uint32_t, keys->row_count);
    for (uint32_t row = 0; row < keys->row_count; row++)
        rows[row] = is_named[same.of_row[row]] ? row : NO_ROW;
    const struct table *kept = table_take(scratch, keys, rows, keys->row_count);
    table_add_column(keys, "name", COLUMN_TEXT, table_column(kept, "name")->cells);
    table_add_column(keys, "type", COLUMN_TEXT, table_column(kept, "type")->cells);
    return keys;
}

/* One for each pair of an operator and a detail that occurs. */
static struct table *list_details(struct arena *scratch, const struct rank_events *self, const struct table *keys,
                                  const struct groups *pairs)
{
    const int64_t *operators = table_ints(self->events, "operator"), *details = table_ints(self->events, "detail");
    uint32_t *rows = ARENA_ARRAY(scratch, uint32_t, pairs->count);
    for (size_t i = 0; i < pairs->count; i++)
        rows[i] = (uint32_t)details[pairs->first_row[i]];
    struct table *list = table_take(scratch, self->details, rows, pairs->count);
    const struct text **own = table_texts(list, "label"), **row_names = table_texts(keys, "name");
    const struct text **names = table_texts(self->operators, "name"), **given = table_texts(self->operators, "type");
    const struct text **labels = table_add_texts(list, "label"), **types = table_add_texts(list, "type");
    for (size_t i = 0; i < pairs->count; i++) {
        int64_t op = operators[pairs->first_row[i]];
        labels[i] = own[i] || row_names[op] ? own[i] : names[op];
        types[i] = given[op];
    }
    return table_select(scratch, list, "lane, group, label, type, shapes, stack");
}

/* The 95th percentile is the least duration that 95% of the events do not exceed. */
static void measure(struct arena *scratch, struct timeline *timeline, struct timeline_row *row)
{
    struct arena_mark mark = arena_mark(scratch);
    const int64_t *starts = timeline->starts_ns + row->first;
    int64_t *durations = arena_copy(scratch, timeline->durations_ns + row->first, row->count, sizeof *durations);
    timeline->span.start_ns = MIN_OF(timeline->span.start_ns, starts[0]);
    for (size_t i = 0; i < row->count; i++) {
        row->total_ns += (double)durations[i];
        timeline->span.end_ns = MAX_OF(timeline->span.end_ns, starts[i] + durations[i]);
    }
    sort_ints(scratch, durations, row->count);
    row->p95_ns = durations[(row->count * 95 + 99) / 100 - 1];
    row->longest_ns = durations[row->count - 1];
    arena_rewind(scratch, mark);
}

/* Stable. Most operators' events come in order already, so a sort of all the events would mostly be wasted. */
static void order_by_start(struct arena *scratch, const int64_t *starts, uint32_t *events, size_t count)
{
    size_t in_order = 1;
    while (in_order < count && starts[events[in_order - 1]] <= starts[events[in_order]])
        in_order++;
    if (in_order >= count)
        return;
    struct arena_mark mark = arena_mark(scratch);
    struct table *own = table_with_rows(scratch, "starts", count);
    int64_t *own_starts = table_add_ints(own, "startNs");
    for (size_t i = 0; i < count; i++)
        own_starts[i] = starts[events[i]];
    const uint32_t *order = table_order(scratch, own, "startNs"),
                   *before = arena_copy(scratch, events, count, sizeof *events);
    for (size_t i = 0; i < count; i++)
        events[i] = before[order[i]];
    arena_rewind(scratch, mark);
}

/* The events' numbers, by row and then by start. Fills in the rows' `first` and `count`. */
static const uint32_t *order_events(struct timeline *timeline, const struct table *events, const struct groups *rows)
{
    struct arena *scratch = events->arena;
    const int64_t *operators = table_ints(events, "operator");
    struct groups by_row = {rows->count, events->row_count, ARENA_ARRAY(scratch, uint32_t, events->row_count),
                            .sizes = ARENA_ZEROS(scratch, uint32_t, rows->count)};
    for (size_t i = 0; i < events->row_count; i++)
        by_row.sizes[by_row.of_row[i] = rows->of_row[operators[i]]]++;
    struct group_rows listed = groups_list_rows(scratch, &by_row);
    for (size_t i = 0; i < rows->count; i++) {
        timeline->rows[i] = (struct timeline_row){.first = listed.starts[i], .count = by_row.sizes[i]};
        order_by_start(scratch, table_ints(events, "startNs"), listed.rows + listed.starts[i], by_row.sizes[i]);
    }
    return listed.rows;
}

static void place_events(struct arena *arena, struct timeline *timeline, const struct table *events,
                         const struct groups *rows, const struct groups *pairs)
{
    const int64_t *starts = table_ints(events, "startNs"), *durations = table_ints(events, "durationNs");
    const uint32_t *order = order_events(timeline, events, rows);
    timeline->starts_ns = ARENA_ARRAY(arena, int64_t, events->row_count);
    timeline->durations_ns = ARENA_ARRAY(arena, int64_t, events->row_count);
    timeline->details = ARENA_ARRAY(arena, uint32_t, events->row_count);
    for (size_t i = 0; i < events->row_count; i++) {
        timeline->starts_ns[i] = starts[order[i]];
        timeline->durations_ns[i] = durations[order[i]];
        timeline->details[i] = pairs->of_row[order[i]];
    }
}

struct timeline *timeline_of_events(struct arena *arena, const struct rank_events *self)
{
    struct arena *scratch = self->events->arena;
    const struct table *keys = table_copy(arena, row_keys(scratch, self)), *steps = self->steps;
    struct groups rows = groups_find(scratch, keys, ROW_KEYS);
    struct groups pairs = groups_find(scratch, self->events, "operator, detail");
    struct timeline *timeline = ARENA_NEW(arena, struct timeline);
    *timeline = (struct timeline){.span = {INT64_MAX, INT64_MIN},
                                  .rows = ARENA_ZEROS(arena, struct timeline_row, rows.count),
                                  .row_count = rows.count,
                                  .detail_table = table_copy(arena, list_details(scratch, self, keys, &pairs)),
                                  .steps = table_copy(arena, steps)};
    if (steps->row_count)
        timeline->span =
            (struct interval){table_ints(steps, "startNs")[0], table_ints(steps, "endNs")[steps->row_count - 1]};
    place_events(arena, timeline, self->events, &rows, &pairs);
    for (size_t i = 0; i < rows.count; i++) {
        struct timeline_row *row = &timeline->rows[i];
        row->layer = (enum event_layer)table_ints(keys, "layer")[rows.first_row[i]];
        row->class = (enum op_class)table_ints(keys, "class")[rows.first_row[i]];
        row->name = table_texts(keys, "name")[rows.first_row[i]];
        row->type = table_texts(keys, "type")[rows.first_row[i]];
        measure(scratch, timeline, row);
    }
    return timeline;
}
