/* The samples of a device's memory: what is in use, by whom, and the traffic of HBM and the last-level cache. */
#include "base/number.h"
#include "profile/raw/bytes.h"
#include "profile/raw/order.h"
#include "profile/raw/samples.h"

const struct enum_item MEMORY_OWNERS[] = {{0, "app"}, {1, "device"}, {0}};

/* The places of a counter's fields, which moved in version 2.0. There, the time is the time of day. */
struct count_layout {
    uint8_t size, time, count, event, unit;
    bool has_wide_count;
};
static const struct count_layout OLD_COUNTS = {24, 0, 8, 16, 20, true}, NEW_HBM = {32, 24, 16, 8, 12, true},
                                 NEW_LLC = {24, 16, 4, 8, 12, false};

struct count {
    int64_t time_ns;
    uint64_t count;
    uint32_t event, unit;
};

struct count_reader {
    const struct sampler *sampler;
    const struct count_layout *layout;
    ROWS_OF(struct count, counts);
};

static int64_t as_signed(uint64_t value)
{
    return value > INT64_MAX ? -1 : (int64_t)value;
}

static void add_usage(void *context, const uint8_t *record, bool is_aging)
{
    enum { OLD_TIME = 0, OWNER = 4, NEW_TIME = 8, DDR = 16, HBM = 24 };
    (void)is_aging;
    const struct sampler *sampler = context;
    const struct raw_setup *setup = &sampler->device->setup;
    int64_t time_ns = sample_time_ns(setup, setup->is_version_2 ? u64_at(record, NEW_TIME) : u32_at(record, OLD_TIME));
    union cell row[] = {{name_of_enum(&sampler->capture->names, MEMORY_OWNERS, u32_at(record, OWNER))},
                        {as_signed(u64_at(record, DDR))},
                        {as_signed(u64_at(record, HBM))},
                        {time_ns},
                        {sampler->device->id}};
    sample_add(sampler, SAMPLE_MEMORY, time_ns, row);
}

static void add_module(void *context, const uint8_t *record, bool is_aging)
{
    enum { MODULE = 0, TIME = 8, RESERVED = 16 };
    (void)is_aging;
    const struct sampler *sampler = context;
    int64_t time_ns = raw_clock_ns(&sampler->device->setup.host_clock, u64_at(record, TIME));
    union cell row[] = {
        {u32_at(record, MODULE)}, {time_ns}, {as_signed(u64_at(record, RESERVED))}, {sampler->device->id}};
    sample_add(sampler, SAMPLE_MODULE_MEMORY, time_ns, row);
}

static void add_count(void *context, const uint8_t *record, bool is_aging)
{
    (void)is_aging;
    struct count_reader *reader = context;
    const struct count_layout *at = reader->layout;
    uint64_t time = u64_at(record, at->time);
    reader->counts.items[reader->counts.count++] = (struct count){
        at == &OLD_COUNTS ? sample_time_ns(&reader->sampler->device->setup, time) : (int64_t)MIN_OF(time, LATEST_NS),
        at->has_wide_count ? u64_at(record, at->count) : u32_at(record, at->count), u32_at(record, at->event),
        u32_at(record, at->unit)};
}

static bool read_counts(struct count_reader *reader, enum kind which, struct error *error)
{
    const struct sampler *sampler = reader->sampler;
    const struct raw_setup *setup = &sampler->device->setup;
    reader->layout = !setup->is_version_2 ? &OLD_COUNTS : which == KIND_HBM ? &NEW_HBM : &NEW_LLC;
    struct record_kind kind = {RECORD_KINDS[which].name, reader->layout->size};
    reader->counts.items = ARENA_ARRAY(sampler->scratch, struct count, slices_most_records(&setup->slices, &kind));
    bool ok = slices_read(&setup->slices, &kind, sampler->capture->reading, add_count, reader, error);
    sort_by_time(sampler->scratch, reader->counts.items, reader->counts.count, sizeof *reader->counts.items);
    return ok;
}

/* A count is of the accesses since the sample before, of 32 bytes each. The first has nothing before it, and gives 0.
 */
static bool read_hbm(const struct sampler *sampler, struct error *error)
{
    struct count_reader reader = {sampler};
    if (!read_counts(&reader, KIND_HBM, error))
        return false;
    struct keymap last_of = {sampler->scratch};
    for (uint32_t i = 0; i < reader.counts.count; i++) {
        const struct count *count = &reader.counts.items[i];
        uint32_t *last = keymap_at(&last_of, (uint64_t)count->unit << 1 | (count->event != 0));
        double span_ns = *last == NO_ROW ? INFINITY : (double)(count->time_ns - reader.counts.items[*last].time_ns);
        *last = i;
        if (span_ns <= 0)
            continue;
        union cell row[] = {{sampler->device->id},
                            {count->time_ns},
                            {sample_whole((double)count->count * 32 / span_ns * 1e9)},
                            {count->unit},
                            {name_of(&sampler->capture->names, count->event ? "write" : "read")}};
        sample_add(sampler, SAMPLE_HBM, count->time_ns, row);
    }
    return true;
}

enum { LLC_EVENTS = 8 };

struct cache_sample {
    int64_t time_ns;
    double counts[LLC_EVENTS]; /* NaN for one that is absent */
};

/* Both figures are to three places, and 0 where an event is absent. The formulas are msprof's. */
static void add_cache_sample(const struct sampler *sampler, uint32_t unit, const struct cache_sample *sample,
                             int64_t last_ns)
{
    const double *counts = sample->counts;
    double hit_rate = (counts[2] + counts[3] + counts[5] + counts[7]) / (counts[4] + counts[6]);
    double megabytes_s = (counts[0] + counts[1]) * (64 * 64 * 1e9 / MEGABYTE) / (double)(sample->time_ns - last_ns);
    union cell row[] = {
        {sampler->device->id},
        {unit},
        {sample->time_ns},
        {.r = isfinite(hit_rate) ? round_like_python(hit_rate, 3) * 100 : 0},
        {last_ns >= 0 && isfinite(megabytes_s) ? sample_whole(round_like_python(megabytes_s, 3) * MEGABYTE) : 0},
        {name_of(&sampler->capture->names, sampler->device->setup.cache_direction)}};
    sample_add(sampler, SAMPLE_LLC, sample->time_ns, row);
}

static void add_cache_unit(const struct count_reader *reader, uint32_t unit, const uint8_t events[LLC_EVENTS])
{
    struct cache_sample sample = {-1};
    int64_t last_ns = -1;
    for (size_t i = 0; i < reader->counts.count; i++) {
        const struct count *count = &reader->counts.items[i];
        const uint8_t *event = count->event <= UINT8_MAX ? memchr(events, (int)count->event, LLC_EVENTS) : NULL;
        if (count->unit != unit || !event)
            continue;
        if (count->time_ns != sample.time_ns) {
            if (sample.time_ns >= 0)
                add_cache_sample(reader->sampler, unit, &sample, last_ns);
            last_ns = sample.time_ns;
            sample = (struct cache_sample){count->time_ns, {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN}};
        }
        sample.counts[event - events] = (double)count->count;
    }
    if (sample.time_ns >= 0)
        add_cache_sample(reader->sampler, unit, &sample, last_ns);
}

static bool read_cache(const struct sampler *sampler, struct error *error)
{
    static const uint8_t EVENTS[2][LLC_EVENTS] = {{0, 1, 2, 0x13, 0x20, 0x22, 0x34, 0x36},
                                                  {0, 1, 3, 0x14, 0x21, 0x23, 0x35, 0x37}};
    const struct raw_setup *setup = &sampler->device->setup;
    struct count_reader reader = {sampler};
    if (!read_counts(&reader, KIND_LLC, error))
        return false;
    bool is_write = !strcmp(setup->cache_direction, "write");
    if (reader.counts.count && !is_write && strcmp(setup->cache_direction, "read") != 0) {
        reading_note(sampler->capture->reading,
                     "%s: llc.data is left out, as llc_profiling in sample.json is neither read nor write",
                     setup->name);
        return true;
    }
    uint32_t unit_count = setup->platform == PLATFORM_310B ? 1 : setup->platform == PLATFORM_910B ? 2 : 4;
    for (uint32_t unit = 0; unit < unit_count; unit++)
        add_cache_unit(&reader, unit, EVENTS[is_write]);
    return true;
}

bool memory_samples_read(struct sampler *sampler, struct error *error)
{
    const struct slices *slices = &sampler->device->setup.slices;
    struct reading *reading = sampler->capture->reading;
    return slices_read(slices, &RECORD_KINDS[KIND_DEVICE_MEMORY], reading, add_usage, sampler, error) &&
           slices_read(slices, &RECORD_KINDS[KIND_APP_MEMORY], reading, add_usage, sampler, error) &&
           slices_read(slices, &RECORD_KINDS[KIND_MODULE_MEMORY], reading, add_module, sampler, error) &&
           read_hbm(sampler, error) && read_cache(sampler, error);
}
