/* What a device samples at intervals: its memory, and the traffic of its memory, cache and links. */
#pragma once

#include "profile/raw/lines.h"
#include "profile/raw/model.h"

/* The places of the cells that more than one file needs. A row has the cells of its table, in that order. */
enum { MEMORY_OWNER, MEMORY_DDR, MEMORY_HBM, MEMORY_TIME };
enum { HBM_TIME = 1, HBM_BANDWIDTH, HBM_ID, HBM_DIRECTION };
enum { LLC_ID = 1, LLC_TIME, LLC_HIT_RATE, LLC_THROUGHPUT, LLC_DIRECTION };
enum { LINK_TIME = 1, HCCS_SENT, HCCS_RECEIVED };
/* The least, the greatest and the mean of each follow one another. */
enum { PCIE_FIRST = 2, PCIE_POSTED = 0, PCIE_UNPOSTED = 3, PCIE_COMPLETION = 6, PCIE_LATENCY = 9, PCIE_RECEIVED = 12 };
enum { PCIE_FIGURES = 21 };
/* Six figures of what a port received, and the same six of what it sent. */
enum { PORT_BANDWIDTH = 2, PORT_RECEIVED = 3, PORT_SENT = 9, PORT_NUMBER = 15 };
enum { PORT_PACKET_RATE, PORT_BYTE_RATE, PORT_PACKETS, PORT_BYTES, PORT_ERRORS, PORT_DROPPED, PORT_FIGURES };

#define MEGABYTE (1024.0 * 1024.0)

extern const uint8_t SAMPLE_WIDTHS[SAMPLE_KINDS];
extern const struct enum_item MEMORY_OWNERS[];

static inline const union cell *sample_at(const struct raw_device *device, enum sample_kind kind, size_t row)
{
    return device->samples[kind].items + row * SAMPLE_WIDTHS[kind];
}

/* Fills the devices' `samples`. */
bool samples_read(struct raw_capture *capture, struct error *error);

/* For the decoders. A sample from before the capture began is dropped. */
struct sampler {
    struct raw_capture *capture;
    struct raw_device *device;
    struct arena *scratch;
};

void sample_add(const struct sampler *sampler, enum sample_kind kind, int64_t time_ns, const union cell *cells);
/* Towards zero, and within what a cell holds. */
int64_t sample_whole(double value);
/* From microseconds since the device's start. */
int64_t sample_time_ns(const struct raw_setup *setup, uint64_t offset_us);

/* From the device's own monotonic clock, which the samples of its links use. */
int64_t link_time_ns(const struct raw_setup *setup, uint64_t device_ns);
void pcie_sample_add(const struct sampler *sampler, uint64_t device_ns, const uint32_t figures[PCIE_FIGURES]);
/* False if the line has too few numbers. */
bool port_sample_add(const struct sampler *sampler, enum sample_kind kind, const struct sample_line *line);

bool memory_samples_read(struct sampler *sampler, struct error *error);
bool link_traffic_read(struct sampler *sampler, struct error *error);
