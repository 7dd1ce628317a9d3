#include "profile/raw/tracks.h"

#include "profile/raw/bytes.h"
#include "profile/raw/flips.h"
#include "profile/raw/order.h"

enum { TRACK_DEVICE = 24, TRACK_STREAM = 26, TRACK_TASK = 28, TRACK_FLIP_NUMBER = 30, TRACK_TYPE = 32 };
enum { TRACK_BINARY = 40, TRACK_BLOCKS = 48, TRACK_RATIO = 52, BODY_WITH_BLOCKS = 40 };
enum { TYPE_MAINTENANCE = 6, TYPE_FLIP = 98, DEVICE_IS_DPU = 1 };

_Static_assert(offsetof(struct track, device) == offsetof(struct stamped_task, device), "a track is a stamped task");

struct track_reader {
    struct arena *arena;
    struct tracks *tracks;
    struct flips flips;
    size_t dpu_count;
};

static void add_record(void *context, const uint8_t *record, bool is_aging)
{
    (void)is_aging;
    struct track_reader *reader = context;
    struct track track = {
        .time = u64_at(record, HOST_TIME),
        .key = task_key_of(u16_at(record, TRACK_STREAM), NO_CONTEXT, u16_at(record, TRACK_TASK)),
        .device = u16_at(record, TRACK_DEVICE),
        .blocks = u16_at(record, TRACK_BLOCKS),
        .thread = u32_at(record, HOST_THREAD),
        .binary = u64_at(record, TRACK_BINARY),
        .type = u32_at(record, TRACK_TYPE),
        .mix_ratio = record[TRACK_RATIO] & 7,
        .has_blocks = u32_at(record, HOST_BODY_SIZE) == BODY_WITH_BLOCKS,
    };
    if (track.type == TYPE_FLIP)
        flips_add(reader->arena, &reader->flips, (struct stamped_task){track.time, track.key, track.device},
                  u16_at(record, TRACK_FLIP_NUMBER));
    else if (track.device >> 12 == DEVICE_IS_DPU)
        reader->dpu_count++;
    else if (track.type != TYPE_MAINTENANCE)
        reader->tracks->items[reader->tracks->count++] = track;
}

bool tracks_read(struct arena *arena, const struct slices *host, struct reading *reading, struct tracks *tracks,
                 struct error *error)
{
    const struct record_kind *kind = &RECORD_KINDS[KIND_TASK_TRACK];
    *tracks = (struct tracks){ARENA_ARRAY(arena, struct track, slices_most_records(host, kind))};
    struct track_reader reader = {arena, tracks};
    if (!slices_read(host, kind, reading, add_record, &reader, error))
        return false;
    if (reader.dpu_count)
        reading_note(reading, "host: tasks of a DPU are not decoded, and are left out: %zu", reader.dpu_count);
    sort_by_time(arena, tracks->items, tracks->count, sizeof *tracks->items);
    flips_apply(arena, &reader.flips, tracks->items, tracks->count, sizeof *tracks->items);
    return true;
}
