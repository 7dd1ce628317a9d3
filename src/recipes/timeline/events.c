#include "recipes/timeline/events.h"

#include "base/bisect.h"
#include "base/group.h"
#include "base/select.h"
#include "recipes/diagnosis/op_class.h"
#include "recipes/inference/strays.h"
#include "recipes/timeline/layers.h"
#include "recipes/timeline/steps.h"

const char *event_layer_name(enum event_layer layer)
{
    static const char *const NAMES[EVENT_LAYERS] = {"mark", "python",     "framework", "cann",
                                                    "task", "collective", "transfer"};
    return NAMES[layer];
}

/* Appends the distinct rows of `events` to `known`, by those of its columns that `events` has. Gives each event's. */
static void add_distinct(struct table *known, const struct table *events, int64_t *row_of_event)
{
    enum { MOST_COLUMNS = 8 };
    const struct column *sources[MOST_COLUMNS], *keys[MOST_COLUMNS];
    size_t key_count = 0, before = known->row_count;
    for (size_t i = 0; i < known->column_count; i++)
        if ((sources[i] = table_find(events, known->columns[i].name)))
            keys[key_count++] = sources[i];
    struct groups groups = groups_of_columns(known->arena, keys, key_count, events->row_count);
    for (size_t group = 0; events->row_count && group < groups.count; group++) {
        struct value values[MOST_COLUMNS];
        for (size_t i = 0; i < known->column_count; i++) {
            enum column_type type = known->columns[i].type;
            values[i] = (struct value){type, sources[i] ? sources[i]->cells[groups.first_row[group]] : cell_null(type)};
        }
        table_append(known, values, known->column_count);
    }
    for (size_t row = 0; row < events->row_count; row++)
        row_of_event[row] = (int64_t)(before + groups.of_row[row]);
}

static enum op_class class_of(enum event_layer layer, const struct text *name, const struct text *type,
                              const struct text *kind)
{
    if (layer == EVENTS_COLLECTIVE || layer == EVENTS_TRANSFER)
        return OP_COMMUNICATION;
    if (layer == EVENTS_MARK || layer == EVENTS_PYTHON)
        return OP_OTHER;
    if (layer < EVENTS_TASK)
        return op_classify_host(text_chars(name));
    return op_classify(text_chars(name), text_chars(type), text_chars(kind));
}

/* Some profilers write N/A or nothing where others have null, and some put shapes in quotes. */
static const struct text *stated(struct arena *arena, const struct text *text)
{
    if (text && text->size >= 2 && text->chars[0] == '"' && text->chars[text->size - 1] == '"')
        text = text_new(arena, text->chars + 1, text->size - 2);
    return *text_chars(text) && !text_is(text, "N/A") ? text : NULL;
}

/* A thread's id has its process's in the upper half. */
static void tidy(struct rank_events *self)
{
    const int64_t *layers = table_ints(self->operators, "layer");
    const struct text **names = table_texts(self->operators, "name"), **types = table_texts(self->operators, "type");
    const struct text **kinds = table_texts(self->operators, "kind"), *unnamed = text_of(self->events->arena, "N/A");
    int64_t *classes = table_add_ints(self->operators, "class");
    for (size_t row = 0; row < self->operators->row_count; row++) {
        classes[row] = class_of((enum event_layer)layers[row], names[row], types[row], kinds[row]);
        names[row] = *text_chars(names[row]) ? names[row] : unnamed;
        types[row] = stated(self->operators->arena, types[row]);
    }
    const struct text **shapes = table_texts(self->details, "shapes");
    int64_t *lanes = table_ints(self->details, "lane");
    layers = table_ints(self->details, "layer");
    for (size_t row = 0; row < self->details->row_count; row++) {
        shapes[row] = stated(self->details->arena, shapes[row]);
        if (layers[row] < EVENTS_TASK && lanes[row] != NULL_INT)
            lanes[row] &= UINT32_MAX;
    }
}

static struct table *in_steps(struct arena *arena, const struct table *events, const struct table *steps)
{
    const int64_t *times = table_ints(events, "startNs"), *starts = table_ints(steps, "startNs");
    const int64_t *ends = table_ints(steps, "endNs");
    bool *keep = ARENA_ARRAY(arena, bool, events->row_count);
    for (size_t row = 0; row < events->row_count; row++) {
        size_t begun = ints_count_at_most(starts, steps->row_count, times[row]);
        keep[row] = begun && times[row] < ends[begun - 1];
    }
    return table_filter(arena, events, keep);
}

static struct interval main_stretch(struct arena *arena, const struct table_list *layers)
{
    const struct table **starts = ARENA_ARRAY(arena, const struct table *, layers->count);
    struct arena_mark mark = arena_mark(arena);
    for (size_t i = 0; i < layers->count; i++)
        starts[i] = table_select(arena, layers->items[i], "startNs");
    const struct table *all = table_concat(arena, starts, layers->count);
    struct interval span = all->row_count ? strays_main_stretch(arena, all) : (struct interval){0};
    arena_rewind(arena, mark);
    return span;
}

static void add_events(struct rank_events *self, const struct table *layer)
{
    struct table *events = self->events;
    size_t first = events->row_count;
    const int64_t *given_starts = table_ints(layer, "startNs"), *given_ends = table_ints(layer, "endNs");
    int64_t *starts = table_ints(events, "startNs"), *durations = table_ints(events, "durationNs");
    for (size_t row = 0; row < layer->row_count; row++) {
        starts[first + row] = given_starts[row];
        durations[first + row] = given_ends[row] - given_starts[row];
    }
    add_distinct(self->operators, layer, table_ints(events, "operator") + first);
    add_distinct(self->details, layer, table_ints(events, "detail") + first);
    events->row_count += layer->row_count;
}

bool rank_events_read(struct mapper *mapper, struct rank_set steps, struct rank_events *self)
{
    struct arena *arena = mapper->arena;
    struct table_list layers;
    *self = (struct rank_events){
        table_new(arena, "events", "startNs, durationNs, operator, detail"),
        table_new(arena, "operators", "layer, name:text, type:text, kind:text"),
        table_new(arena, "details", "layer, device, lane, group:text, label:text, shapes:text, stack:text"),
        timeline_steps(mapper, steps)};
    if (!self->steps || !layers_read(mapper, &layers))
        return false;
    struct interval span = main_stretch(arena, &layers);
    size_t count = 0;
    for (size_t i = 0; i < layers.count; i++) {
        const struct table *near = strays_drop(mapper, layers.items[i], span, layers.items[i]->name);
        layers.items[i] = steps.count ? in_steps(arena, near, self->steps) : near;
        count += layers.items[i]->row_count;
    }
    if (!count)
        return map_lacks(mapper, "it has no events%s. The device's are recorded with %s",
                         steps.count ? " in those steps" : "", table_recorded_by("TASK"));
    self->steps = strays_drop(mapper, self->steps, span, "STEP_TIME");
    table_reserve(self->events, count);
    for (size_t i = 0; i < layers.count; i++)
        if (layers.items[i]->row_count)
            add_events(self, layers.items[i]);
    tidy(self);
    return true;
}
