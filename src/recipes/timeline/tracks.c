#include "recipes/timeline/tracks.h"

#include "base/buffer.h"
#include "base/group.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/timeline/nesting.h"

#define LANE_KEYS "layer, device, lane, group"

static const char *lane_name(struct arena *arena, const struct table *lanes, size_t row, bool has_devices)
{
    static const char *const TITLES[EVENT_LAYERS] = {"Host marks",   "Host Python",   "Host framework", "Host CANN",
                                                     "Device tasks", "Communication", "Transfers"};
    int64_t layer = table_ints(lanes, "layer")[row], device = table_ints(lanes, "device")[row];
    int64_t lane = table_ints(lanes, "lane")[row];
    const struct text *group = table_texts(lanes, "group")[row];
    struct buffer name = {.arena = arena};
    buffer_puts(&name, TITLES[layer]);
    if (has_devices && device != NULL_INT)
        buffer_printf(&name, ", device %lld", (long long)device);
    if (lane != NULL_INT)
        buffer_printf(&name, ", %s %lld", layer < EVENTS_TASK ? "thread" : "stream", (long long)lane);
    if (*text_chars(group))
        buffer_printf(&name, ", %s", group->chars);
    return buffer_string(&name);
}

/* Adds `track` to the events: their row of the distinct lanes, which it returns. */
static struct table *find_lanes(struct arena *arena, const struct rank_events *self)
{
    const uint32_t *order = table_order(arena, self->details, LANE_KEYS);
    const struct table *sorted = table_take(arena, self->details, order, self->details->row_count);
    struct groups lanes = groups_find(arena, sorted, LANE_KEYS);
    uint32_t *lane_of_detail = ARENA_ARRAY(arena, uint32_t, sorted->row_count);
    for (size_t i = 0; i < sorted->row_count; i++)
        lane_of_detail[order[i]] = lanes.of_row[i];
    const int64_t *details = table_ints(self->events, "detail");
    int64_t *tracks = table_add_ints(self->events, "track");
    for (size_t row = 0; row < self->events->row_count; row++)
        tracks[row] = lane_of_detail[details[row]];
    return groups_keys(arena, &lanes, sorted, LANE_KEYS);
}

void tracks_emit(struct mapper *mapper, const struct rank_events *self)
{
    struct arena *arena = mapper->arena;
    const struct table *lanes = find_lanes(arena, self);
    bool has_devices = table_distinct(arena, table_drop_nulls(arena, lanes, "device"), "device")->row_count > 1;
    struct table *events = table_sort(arena, self->events, "track, startNs, -durationNs");
    const int64_t *lane_of = table_ints(events, "track"), *starts = table_ints(events, "startNs");
    const int64_t *durations = table_ints(events, "durationNs");
    int64_t *track_of = table_add_ints(events, "track");
    struct table *tracks = table_new(arena, "tracks", "name:text, count");
    for (size_t first = 0, end; first < events->row_count; first = end) {
        for (end = first; end < events->row_count && lane_of[end] == lane_of[first];)
            end++;
        size_t count = nest_slices(arena, starts + first, durations + first, end - first, track_of + first);
        size_t before = tracks->row_count;
        const char *name = lane_name(arena, lanes, (size_t)lane_of[first], has_devices);
        for (size_t i = 0; i < count; i++)
            TABLE_APPEND(tracks, TEXT(i ? text_printf(arena, "%s (%zu)", name, i + 1) : text_of(arena, name)), INT(0));
        int64_t *counts = table_ints(tracks, "count");
        for (size_t row = first; row < end; row++)
            counts[track_of[row] += (int64_t)before]++;
    }
    if (tracks->row_count > lanes->row_count)
        events = table_sort(arena, events, "track");
    map_emit(mapper, "tracks", tracks);
    map_emit(mapper, "events", table_select(arena, events, "startNs, durationNs, operator, detail"));
}
