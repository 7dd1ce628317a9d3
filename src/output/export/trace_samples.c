/* The timeline's counters of the system's samples, a layer for each kind. */
#include "output/export/trace_events.h"
#include "profile/raw/samples.h"

struct sample_writer {
    struct sink *sink;
    struct lane lane;
    const union cell *row;
};

static void begin_counter(const struct sample_writer *writer, size_t time_cell, const char *name)
{
    trace_begin(writer->sink);
    put_plain(writer->sink, name);
    trace_counter(writer->sink, writer->lane, writer->row[time_cell].i);
}

/* The name is the prefix, a number, and the suffix. */
static void begin_numbered(const struct sample_writer *writer, size_t time_cell, const char *prefix, size_t number_cell,
                           const char *suffix)
{
    trace_begin(writer->sink);
    put_plain(writer->sink, prefix);
    put_int(writer->sink, writer->row[number_cell].i);
    put_plain(writer->sink, suffix);
    trace_counter(writer->sink, writer->lane, writer->row[time_cell].i);
}

static void put_series(struct sink *sink, const char *prefix, const char *key, double value)
{
    PUT(sink, "\"");
    put_plain(sink, prefix);
    put_plain(sink, key);
    PUT(sink, "\":");
    trace_real(sink, value);
    PUT(sink, ",");
}

static void end_with(const struct sample_writer *writer, const char *key, double value)
{
    put_series(writer->sink, "", key, value);
    trace_end(writer->sink);
}

static bool cell_is(const struct sample_writer *writer, size_t cell, const char *name)
{
    return text_is(raw_text(writer->sink->job->capture, (name_id)writer->row[cell].i), name);
}

static double megabytes(const struct sample_writer *writer, size_t cell)
{
    return (double)writer->row[cell].i / MEGABYTE;
}

static void write_memory(const struct sample_writer *writer)
{
    static const char *const NAMES[2][3] = {{"APP/DDR", "APP/HBM", "APP/Memory"},
                                            {"Device/DDR", "Device/HBM", "Device/Memory"}};
    bool is_device = cell_is(writer, MEMORY_OWNER, "device");
    double ddr_kb = (double)writer->row[MEMORY_DDR].i / 1024, hbm_kb = (double)writer->row[MEMORY_HBM].i / 1024;
    const double sizes_kb[] = {ddr_kb, hbm_kb, ddr_kb + hbm_kb};
    for (size_t i = 0; (is_device || cell_is(writer, MEMORY_OWNER, "app")) && i < COUNT_OF(sizes_kb); i++) {
        begin_counter(writer, MEMORY_TIME, NAMES[is_device][i]);
        end_with(writer, "KB", sizes_kb[i]);
    }
}

static void write_hbm(const struct sample_writer *writer)
{
    bool is_read = cell_is(writer, HBM_DIRECTION, "read");
    begin_numbered(writer, HBM_TIME, "HBM ", HBM_ID, is_read ? "/Read" : "/Write");
    end_with(writer, is_read ? "Read(MB/s)" : "Write(MB/s)", megabytes(writer, HBM_BANDWIDTH));
}

/* As in msprof, the hit rate is a fraction, whatever its key says. */
static void write_cache(const struct sample_writer *writer)
{
    bool is_read = cell_is(writer, LLC_DIRECTION, "read");
    begin_numbered(writer, LLC_TIME, "LLC ", LLC_ID, is_read ? " Read/Hit Rate" : " Write/Hit Rate");
    end_with(writer, "Hit Rate(%)", writer->row[LLC_HIT_RATE].r / 100);
    begin_numbered(writer, LLC_TIME, "LLC ", LLC_ID, is_read ? " Read/Throughput" : " Write/Throughput");
    end_with(writer, "Throughput(MB/s)", round_like_python(megabytes(writer, LLC_THROUGHPUT), 3));
}

static void write_hccs(const struct sample_writer *writer)
{
    begin_counter(writer, LINK_TIME, "Rx");
    end_with(writer, "Rx(MB/s)", round_like_python(megabytes(writer, HCCS_RECEIVED), 3));
    begin_counter(writer, LINK_TIME, "Tx");
    end_with(writer, "Tx(MB/s)", round_like_python(megabytes(writer, HCCS_SENT), 3));
}

static void write_pcie(const struct sample_writer *writer)
{
    enum { MEAN = PCIE_FIRST + 2 };
    static const struct enum_item KINDS[] = {
        {PCIE_COMPLETION, "PCIe_cpl"}, {PCIE_UNPOSTED, "PCIe_nonpost"}, {PCIE_POSTED, "PCIe_post"}};
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        begin_counter(writer, LINK_TIME, KINDS[i].name);
        put_series(writer->sink, "", "Tx", megabytes(writer, MEAN + KINDS[i].value));
        end_with(writer, "Rx", megabytes(writer, MEAN + PCIE_RECEIVED + KINDS[i].value));
    }
    begin_counter(writer, LINK_TIME, "PCIe_nonpost_latency");
    put_series(writer->sink, "", "Tx", (double)writer->row[MEAN + PCIE_LATENCY].i / 1000);
    end_with(writer, "Rx", 0);
}

static void write_port(const struct sample_writer *writer)
{
    double bits_s = (double)writer->row[PORT_BANDWIDTH].i;
    for (int is_sent = 0; bits_s > 0 && is_sent <= 1; is_sent++) {
        const union cell *figures = writer->row + (is_sent ? PORT_SENT : PORT_RECEIVED);
        const char *side = is_sent ? "Tx" : "Rx";
        double packets = figures[PORT_PACKETS].i ? (double)figures[PORT_PACKETS].i : INFINITY;
        begin_numbered(writer, LINK_TIME, "Port ", PORT_NUMBER, is_sent ? "/Tx" : "/Rx");
        put_series(writer->sink, side, " Dropped Rate", (double)figures[PORT_DROPPED].i / packets);
        put_series(writer->sink, side, " Error Rate", (double)figures[PORT_ERRORS].i / packets);
        put_series(writer->sink, side, " Packets", figures[PORT_PACKET_RATE].r);
        put_series(writer->sink, side, " Bandwidth Efficiency",
                   round_like_python(floor(figures[PORT_BYTE_RATE].r) * 8 / bits_s, 3));
        trace_end(writer->sink);
    }
}

static void write_device(struct sink *sink, const struct raw_device *device)
{
    static const struct {
        enum sample_kind kind;
        enum layer layer;
        const char *name;
        void (*write)(const struct sample_writer *writer);
    } LAYERS[] = {
        {SAMPLE_MEMORY, LAYER_MEMORY, "NPU MEM", write_memory},
        {SAMPLE_HCCS, LAYER_HCCS, "HCCS", write_hccs},
        {SAMPLE_NIC, LAYER_NIC, "NIC", write_port},
        {SAMPLE_ROCE, LAYER_ROCE, "RoCE", write_port},
        {SAMPLE_PCIE, LAYER_PCIE, "PCIe", write_pcie},
        {SAMPLE_HBM, LAYER_HBM, "HBM", write_hbm},
        {SAMPLE_LLC, LAYER_LLC, "LLC", write_cache},
    };
    const struct raw_capture *capture = sink->job->capture;
    for (size_t i = 0; i < COUNT_OF(LAYERS); i++) {
        struct lane lane = {trace_pid(capture, LAYERS[i].layer, device), 0};
        size_t count = device->samples[LAYERS[i].kind].count;
        if (count)
            trace_process(sink, LAYERS[i].layer, device, LAYERS[i].name);
        for (size_t row = 0; row < count && sink_ready(sink); row++)
            LAYERS[i].write(&(struct sample_writer){sink, lane, sample_at(device, LAYERS[i].kind, row)});
    }
}

void trace_samples(struct sink *sink)
{
    for (size_t i = 0; i < sink->job->capture->devices.count; i++)
        write_device(sink, &sink->job->capture->devices.items[i]);
}
