#include "profile/raw/frequency.h"

#include "profile/raw/bytes.h"
#include "profile/raw/order.h"

/* The newer records also carry voltages, which msprof leaves out as well. */
enum { SAMPLE_COUNT = 0, SAMPLE_QUANTITY = 4, SAMPLES = 8, SAMPLE_SIZE = 16, MOST_SAMPLES = 55, QUANTITY_MHZ = 0 };

struct frequency_reader {
    struct arena *arena;
    const struct raw_setup *setup;
    enum kind kind;
    struct frequency_changes *changes;
};

static void add_record(void *context, const uint8_t *record, bool is_aging)
{
    (void)is_aging;
    struct frequency_reader *reader = context;
    const struct raw_clock *clock = &reader->setup->clock;
    struct frequency_changes *changes = reader->changes;
    if (reader->kind == KIND_LOW_POWER && u32_at(record, SAMPLE_QUANTITY) != QUANTITY_MHZ)
        return;
    if (!changes->count)
        ARENA_PUSH(reader->arena, changes->items, changes->count,
                   (struct raw_frequency){clock->reference_ns, reader->setup->core_mhz});
    for (size_t i = 0; i < MIN_OF(u32_at(record, SAMPLE_COUNT), MOST_SAMPLES); i++) {
        uint64_t count = u64_at(record, SAMPLES + i * SAMPLE_SIZE);
        uint32_t mhz = u32_at(record, SAMPLES + i * SAMPLE_SIZE + sizeof count);
        if (count < clock->reference_count)
            changes->items[0].mhz = mhz;
        else
            ARENA_PUSH(reader->arena, changes->items, changes->count,
                       (struct raw_frequency){raw_clock_ns(clock, count), mhz});
    }
}

bool frequency_changes_read(struct arena *arena, const struct raw_setup *setup, enum kind kind, struct reading *reading,
                            struct frequency_changes *changes, struct error *error)
{
    *changes = (struct frequency_changes){0};
    struct frequency_reader reader = {arena, setup, kind, changes};
    bool ok = slices_read(&setup->slices, &RECORD_KINDS[kind], reading, add_record, &reader, error);
    sort_by_time(arena, changes->items, changes->count, sizeof *changes->items);
    return ok;
}

static void add_row(struct raw_capture *capture, size_t device, int64_t time_ns, uint32_t mhz)
{
    ARENA_PUSH(capture->arena, capture->frequencies.items, capture->frequencies.count,
               (struct raw_frequency){time_ns, mhz, (uint16_t)device});
}

void frequencies_add(struct raw_capture *capture, size_t device, const struct frequency_changes *changes)
{
    const struct raw_setup *setup = &capture->devices.items[device].setup;
    if (has_hwts(setup)) /* msprof gives none for these chips */
        return;
    uint32_t mhz = setup->core_mhz;
    size_t i = 0;
    for (; i < changes->count && changes->items[i].time_ns < setup->start_ns; i++)
        mhz = changes->items[i].mhz;
    add_row(capture, device, setup->start_ns, mhz);
    for (; i < changes->count; i++)
        add_row(capture, device, changes->items[i].time_ns, mhz = changes->items[i].mhz);
    if (setup->is_finished)
        add_row(capture, device, setup->end_ns, mhz);
}

bool frequencies_read(struct raw_capture *capture, struct error *error)
{
    for (size_t device = 0; device < capture->devices.count; device++) {
        const struct raw_setup *setup = &capture->devices.items[device].setup;
        struct frequency_changes changes = {0};
        for (enum kind kind = KIND_FREQUENCY; kind <= KIND_LOW_POWER && !changes.count; kind++)
            if (!frequency_changes_read(capture->arena, setup, kind, capture->reading, &changes, error))
                return false;
        frequencies_add(capture, device, &changes);
    }
    return true;
}
