#include "profile/raw/samples.h"

const uint8_t SAMPLE_WIDTHS[SAMPLE_KINDS] = {
    [SAMPLE_MEMORY] = 5,
    [SAMPLE_MODULE_MEMORY] = 4,
    [SAMPLE_HBM] = HBM_DIRECTION + 1,
    [SAMPLE_LLC] = LLC_DIRECTION + 1,
    [SAMPLE_HCCS] = HCCS_RECEIVED + 1,
    [SAMPLE_PCIE] = PCIE_FIRST + PCIE_FIGURES,
    [SAMPLE_NIC] = PORT_NUMBER + 1,
    [SAMPLE_ROCE] = PORT_NUMBER + 1,
};

void sample_add(const struct sampler *sampler, enum sample_kind kind, int64_t time_ns, const union cell *cells)
{
    struct raw_samples *rows = &sampler->device->samples[kind];
    size_t size = SAMPLE_WIDTHS[kind] * sizeof *cells;
    if (time_ns < sampler->device->setup.start_ns)
        return;
    rows->items = arena_make_room(sampler->capture->arena, rows->items, rows->count, size);
    memcpy(rows->items + rows->count++ * SAMPLE_WIDTHS[kind], cells, size);
}

int64_t sample_whole(double value)
{
    return value >= 0x1p63 ? INT64_MAX : value > 0 ? (int64_t)value : 0;
}

int64_t sample_time_ns(const struct raw_setup *setup, uint64_t offset_us)
{
    return raw_clock_ns(&(struct raw_clock){0, setup->clock.reference_ns, 1000, 1}, offset_us);
}

bool samples_read(struct raw_capture *capture, struct error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < capture->devices.count; i++) {
        struct sampler sampler = {capture, &capture->devices.items[i], arena_temporary(capture->arena)};
        ok =
            sampler.device->is_left_out || (memory_samples_read(&sampler, error) && link_traffic_read(&sampler, error));
        arena_destroy(sampler.scratch);
    }
    return ok;
}
