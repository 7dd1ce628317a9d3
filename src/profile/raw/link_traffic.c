/* The samples of a device's links: HCCS, PCIe, and the ports of its NIC and RoCE. */
#include "base/number.h"
#include "profile/raw/bytes.h"
#include "profile/raw/lines.h"
#include "profile/raw/order.h"
#include "profile/raw/samples.h"

struct totals {
    int64_t time_ns;
    double sent_bytes, received_bytes;
};

struct link_reader {
    const struct sampler *sampler;
    enum sample_kind kind;
    ROWS_OF(struct totals, totals);
};

int64_t link_time_ns(const struct raw_setup *setup, uint64_t device_ns)
{
    return raw_clock_ns(&(struct raw_clock){setup->monotonic_ns, setup->clock.reference_ns, 1, 1}, device_ns);
}

static bool add_totals(void *context, const struct sample_line *line)
{
    struct link_reader *reader = context;
    if (line->count == 2)
        ARENA_PUSH(reader->sampler->scratch, reader->totals.items, reader->totals.count,
                   (struct totals){line->time_ns, line->numbers[0], line->numbers[1]});
    return line->count == 2;
}

/* As in msprof, a rate is to a thousandth of a megabyte. */
static int64_t rate_of(double bytes, int64_t span_ns)
{
    return sample_whole(round_like_python(bytes * (1e9 / MEGABYTE) / (double)span_ns, 3) * MEGABYTE);
}

/* The lines are running totals. Where one falls, the counter was reset, and there is no rate. */
static void add_hccs(struct link_reader *reader)
{
    sort_by_time(reader->sampler->scratch, reader->totals.items, reader->totals.count, sizeof *reader->totals.items);
    for (size_t i = 1; i < reader->totals.count; i++) {
        const struct totals *now = &reader->totals.items[i], *before = now - 1;
        double sent = now->sent_bytes - before->sent_bytes, received = now->received_bytes - before->received_bytes;
        int64_t span_ns = now->time_ns - before->time_ns,
                time_ns = link_time_ns(&reader->sampler->device->setup, (uint64_t)now->time_ns);
        if (sent < 0 || received < 0 || !span_ns)
            continue;
        union cell row[] = {
            {reader->sampler->device->id}, {time_ns}, {rate_of(sent, span_ns)}, {rate_of(received, span_ns)}};
        sample_add(reader->sampler, SAMPLE_HCCS, time_ns, row);
    }
}

/* Bandwidths are in bytes a microsecond. A period with no traffic leaves its least above its greatest. */
void pcie_sample_add(const struct sampler *sampler, uint64_t device_ns, const uint32_t figures[PCIE_FIGURES])
{
    union cell row[PCIE_FIRST + PCIE_FIGURES] = {{sampler->device->id},
                                                 {link_time_ns(&sampler->device->setup, device_ns)}};
    for (size_t i = 0; i < PCIE_FIGURES; i++)
        row[PCIE_FIRST + i].i = (int64_t)figures[i] * (i >= PCIE_LATENCY && i < PCIE_RECEIVED ? 1 : 1000000);
    if (figures[0] <= figures[1])
        sample_add(sampler, SAMPLE_PCIE, row[LINK_TIME].i, row);
}

static void add_pcie(void *sampler, const uint8_t *record, bool is_aging)
{
    enum { TIME = 0, FIGURES = 12 };
    (void)is_aging;
    uint32_t figures[PCIE_FIGURES];
    memcpy(figures, record + FIGURES, sizeof figures);
    pcie_sample_add(sampler, u64_at(record, TIME), figures);
}

/* The bandwidth, and the figures of both directions. Newer drivers add the port's number, and then a type. */
bool port_sample_add(const struct sampler *sampler, enum sample_kind kind, const struct sample_line *line)
{
    enum { LEAST_NUMBERS = PORT_NUMBER - PORT_BANDWIDTH };
    if (line->count < LEAST_NUMBERS)
        return false;
    union cell row[PORT_NUMBER + 1] = {{sampler->device->id},
                                       {link_time_ns(&sampler->device->setup, (uint64_t)line->time_ns)},
                                       {sample_whole(line->numbers[0] * MEGABYTE)}};
    for (size_t i = 0; i < (size_t)2 * PORT_FIGURES; i++) {
        double figure = line->numbers[1 + i];
        row[PORT_RECEIVED + i] =
            i % PORT_FIGURES <= PORT_BYTE_RATE ? (union cell){.r = figure} : (union cell){sample_whole(figure)};
    }
    row[PORT_NUMBER].i = line->count > LEAST_NUMBERS ? sample_whole(line->numbers[LEAST_NUMBERS]) : 0;
    sample_add(sampler, kind, row[LINK_TIME].i, row);
    return true;
}

static bool add_port(void *context, const struct sample_line *line)
{
    const struct link_reader *reader = context;
    return port_sample_add(reader->sampler, reader->kind, line);
}

bool link_traffic_read(struct sampler *sampler, struct error *error)
{
    const struct slices *slices = &sampler->device->setup.slices;
    struct reading *reading = sampler->capture->reading;
    struct link_reader hccs = {sampler}, nic = {sampler, SAMPLE_NIC}, roce = {sampler, SAMPLE_ROCE};
    bool ok = lines_read(slices, RECORD_KINDS[KIND_HCCS].name, reading, add_totals, &hccs, error) &&
              slices_read(slices, &RECORD_KINDS[KIND_PCIE], reading, add_pcie, sampler, error) &&
              lines_read(slices, RECORD_KINDS[KIND_NIC].name, reading, add_port, &nic, error) &&
              lines_read(slices, RECORD_KINDS[KIND_ROCE].name, reading, add_port, &roce, error);
    add_hccs(&hccs);
    return ok;
}
