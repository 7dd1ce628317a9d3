#include "report/timeline/window.h"

#include "base/group.h"
#include "base/select.h"
#include "output/json.h"
#include "report/timeline/thinning.h"

enum { FORMAT_VERSION = 1 };

struct encoder {
    struct arena *arena;
    const struct timeline *timeline;
    struct buffer numbers;
    /* Only the details of single events in the window are sent. */
    uint32_t *place_of_detail, *used; /* from 1 */
    size_t used_count, event_count, mark_count;
};

/* LEB128. */
static void put_varint(struct buffer *buffer, uint64_t value)
{
    char bytes[10];
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[size++] = (char)(value | 0x80);
    bytes[size++] = (char)value;
    buffer_append(buffer, bytes, size);
}

static uint64_t place_of(struct encoder *self, uint32_t detail)
{
    if (!self->place_of_detail[detail]) {
        self->used[self->used_count++] = detail;
        self->place_of_detail[detail] = (uint32_t)self->used_count;
    }
    return self->place_of_detail[detail] - 1;
}

/* Like numbers lie together, which helps the compression. */
static void put_marks(struct encoder *self, const struct timeline_mark *marks, size_t count)
{
    for (size_t i = 0; i < count; i++)
        put_varint(&self->numbers,
                   (uint64_t)(marks[i].start_ns - (i ? marks[i - 1].start_ns : self->timeline->span.start_ns)));
    for (size_t i = 0; i < count; i++)
        put_varint(&self->numbers, (uint64_t)(marks[i].end_ns - marks[i].start_ns));
    for (size_t i = 0; i < count; i++) {
        put_varint(&self->numbers,
                   marks[i].count > 1 ? 2 * (uint64_t)marks[i].count + 1 : 2 * place_of(self, marks[i].detail));
        self->event_count += marks[i].count;
    }
    for (size_t i = 0; i < count; i++)
        if (marks[i].count > 1)
            put_varint(&self->numbers, marks[i].total_ns);
    self->mark_count += count;
}

static json_t *describe_row(struct arena *arena, const struct timeline_row *row, size_t mark_count)
{
    return json_pack("{s:s, s:s, s:o, s:o, s:I, s:f, s:I, s:I, s:I}", "layer", event_layer_name(row->layer), "class",
                     op_class_name(row->class), "name", json_of_cell(arena, COLUMN_TEXT, (union cell){.t = row->name}),
                     "type", json_of_cell(arena, COLUMN_TEXT, (union cell){.t = row->type}), "count",
                     (json_int_t)row->count, "total_ns", row->total_ns, "p95_ns", (json_int_t)row->p95_ns, "longest_ns",
                     (json_int_t)row->longest_ns, "marks", (json_int_t)mark_count);
}

static json_t *put_rows(struct encoder *self, struct interval window, int shift)
{
    const struct timeline *timeline = self->timeline;
    size_t most = 0;
    for (size_t i = 0; i < timeline->row_count; i++)
        most = MAX_OF(most, timeline->rows[i].count);
    struct timeline_mark *marks = ARENA_ARRAY(self->arena, struct timeline_mark, most);
    json_t *rows = json_array();
    for (const struct timeline_row *row = timeline->rows; row < timeline->rows + timeline->row_count; row++) {
        size_t count = thinning_apply(timeline, row, window, shift, marks);
        put_marks(self, marks, count);
        json_array_append_new(rows, describe_row(self->arena, row, count));
    }
    return rows;
}

/* {"values": the distinct cells, "of": each row's place among them} */
static json_t *dictionary_of(struct arena *arena, const struct table *table, const struct column *column)
{
    struct groups same = groups_of_columns(arena, &column, 1, table->row_count);
    json_t *values = json_array(), *places = json_array();
    for (size_t i = 0; table->row_count && i < same.count; i++)
        json_array_append_new(values, json_of_cell(arena, column->type, column->cells[same.first_row[i]]));
    for (size_t row = 0; row < table->row_count; row++)
        json_array_append_new(places, json_integer(same.of_row[row]));
    return json_pack("{s:o, s:o}", "values", values, "of", places);
}

static json_t *used_details(const struct encoder *self)
{
    const struct table *used = table_take(self->arena, self->timeline->detail_table, self->used, self->used_count);
    json_t *details = json_object();
    for (const struct column *column = used->columns; column < used->columns + used->column_count; column++)
        json_object_set_new(details, column->name, dictionary_of(self->arena, used, column));
    return details;
}

static json_t *list_steps(const struct timeline *timeline)
{
    const struct table *steps = timeline->steps;
    json_t *list = json_array();
    for (size_t row = 0; row < steps->row_count; row++)
        json_array_append_new(
            list, json_pack("{s:I, s:I, s:I}", "step", (json_int_t)table_ints(steps, "step")[row], "start_ns",
                            (json_int_t)(table_ints(steps, "startNs")[row] - timeline->span.start_ns), "end_ns",
                            (json_int_t)(table_ints(steps, "endNs")[row] - timeline->span.start_ns)));
    return list;
}

/* From the origin, and within the rank's time. */
static json_int_t relative(const struct timeline *timeline, int64_t time_ns)
{
    return MIN_OF(MAX_OF(time_ns, timeline->span.start_ns), timeline->span.end_ns) - timeline->span.start_ns;
}

struct buffer timeline_window(struct arena *arena, const struct timeline *timeline, struct interval window,
                              size_t most_events)
{
    size_t detail_count = timeline->detail_table->row_count;
    struct encoder self = {arena,
                           timeline,
                           {.arena = arena},
                           ARENA_ZEROS(arena, uint32_t, detail_count),
                           ARENA_ARRAY(arena, uint32_t, detail_count)};
    int shift = thinning_choose(timeline, window, most_events);
    json_t *header = json_pack("{s:i, s:I, s:s}", "version", FORMAT_VERSION, "rank", (json_int_t)timeline->rank,
                               "origin_ns", arena_printf(arena, "%lld", (long long)timeline->span.start_ns));
    json_object_set_new(header, "length_ns", json_integer(relative(timeline, INT64_MAX)));
    json_object_set_new(header, "start_ns", json_integer(relative(timeline, window.start_ns)));
    json_object_set_new(header, "end_ns", json_integer(relative(timeline, window.end_ns)));
    json_int_t cell_ns = shift == UNTHINNED ? 0 : (json_int_t)1 << shift;
    json_object_set_new(header, "cell_ns", json_integer(cell_ns));
    json_object_set_new(header, "host_cell_ns", json_integer(cell_ns << HOST_SHIFT));
    json_object_set_new(header, "notes", json_of_strings(arena, timeline->notes, timeline->note_count));
    json_object_set_new(header, "steps", list_steps(timeline));
    json_object_set_new(header, "rows", put_rows(&self, window, shift));
    json_object_set_new(header, "events", json_integer((json_int_t)self.event_count));
    json_object_set_new(header, "marks", json_integer((json_int_t)self.mark_count));
    json_object_set_new(header, "details", used_details(&self));
    struct buffer bytes = {.arena = arena};
    buffer_puts(&bytes, json_finish(arena, header, JSON_COMPACT));
    buffer_append(&bytes, buffer_string(&self.numbers), self.numbers.size);
    return bytes;
}

size_t timeline_event_count(const struct timeline *timeline)
{
    const struct timeline_row *last = &timeline->rows[timeline->row_count - 1];
    return last->first + last->count;
}
