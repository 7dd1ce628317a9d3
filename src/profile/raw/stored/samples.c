/* A device's stored samples. The rates of HBM, the cache and HCCS were worked out before they were stored. */
#include "profile/raw/samples.h"

#include "profile/raw/stored/store.h"

static int64_t time_of_day(int64_t time_ns)
{
    return MIN_OF(time_ns, LATEST_NS);
}

static void read_usage(struct store *store, const struct sampler *sampler)
{
    const struct raw_setup *setup = &sampler->device->setup;
    const struct table *table = store_table(store, setup, "npu_mem.db", "NpuMem", "event, ddr, hbm, timestamp");
    union cell row[5] = {[4] = {sampler->device->id}};
    for (size_t i = 0; store_row(table, i, row, 4 * sizeof *row); i++) {
        row[MEMORY_OWNER].i = name_of_enum(&store->capture->names, MEMORY_OWNERS, (uint32_t)row[MEMORY_OWNER].i);
        sample_add(sampler, SAMPLE_MEMORY, row[MEMORY_TIME].i = time_of_day(row[MEMORY_TIME].i), row);
    }
    table = store_table(store, setup, "npu_module_mem.db", "NpuModuleMem", "module_id, syscnt, total_size");
    row[3].i = sampler->device->id;
    for (size_t i = 0; store_row(table, i, row, 3 * sizeof *row); i++)
        sample_add(sampler, SAMPLE_MODULE_MEMORY, row[1].i = raw_clock_ns(&setup->host_clock, (uint64_t)row[1].i), row);
}

static void read_rates(struct store *store, const struct sampler *sampler)
{
    const struct raw_setup *setup = &sampler->device->setup;
    union cell row[LLC_DIRECTION + 1] = {{sampler->device->id}};
    const struct table *table =
        store_table(store, setup, "hbm.db", "HBMbwData", "timestamp, bandwidth:real, hbmid, event_type:text");
    for (size_t i = 0; store_row(table, i, row + 1, HBM_DIRECTION * sizeof *row); i++) {
        row[HBM_BANDWIDTH].i = sample_whole(row[HBM_BANDWIDTH].r * MEGABYTE);
        row[HBM_DIRECTION].i = store_name(store, row[HBM_DIRECTION].t);
        sample_add(sampler, SAMPLE_HBM, row[HBM_TIME].i = time_of_day(row[HBM_TIME].i), row);
    }
    table = store_table(store, setup, "llc.db", "LLCMetrics", "l3tid, timestamp, hitrate:real, throughput:real");
    row[LLC_DIRECTION].i = table->row_count ? name_of(&store->capture->names, setup->cache_direction) : NAME_NONE;
    for (size_t i = 0; store_row(table, i, row + 1, LLC_THROUGHPUT * sizeof *row); i++) {
        row[LLC_HIT_RATE].r *= 100;
        row[LLC_THROUGHPUT].i = sample_whole(row[LLC_THROUGHPUT].r * MEGABYTE);
        sample_add(sampler, SAMPLE_LLC, row[LLC_TIME].i = time_of_day(row[LLC_TIME].i), row);
    }
    table = store_table(store, setup, "hccs.db", "HCCSEventsData", "timestamp, txthroughput:real, rxthroughput:real");
    for (size_t i = 0; store_row(table, i, row + 1, HCCS_RECEIVED * sizeof *row); i++) {
        row[HCCS_SENT].i = sample_whole(row[HCCS_SENT].r * MEGABYTE);
        row[HCCS_RECEIVED].i = sample_whole(row[HCCS_RECEIVED].r * MEGABYTE);
        sample_add(sampler, SAMPLE_HCCS, row[LINK_TIME].i = link_time_ns(setup, (uint64_t)row[LINK_TIME].i), row);
    }
}

static void read_pcie(struct store *store, const struct sampler *sampler)
{
#define SPREAD(name) ", " name "_min, " name "_max, " name "_avg"
    const struct table *table = store_table(
        store, &sampler->device->setup, "pcie.db", "PcieOriginalData",
        "timestamp" SPREAD("tx_p_bandwidth") SPREAD("tx_np_bandwidth") SPREAD("tx_cpl_bandwidth")
            SPREAD("tx_np_latency") SPREAD("rx_p_bandwidth") SPREAD("rx_np_bandwidth") SPREAD("rx_cpl_bandwidth"));
    uint64_t row[1 + PCIE_FIGURES];
    FOR_EACH_STORED(row, table)
    {
        uint32_t figures[PCIE_FIGURES];
        for (size_t i = 0; i < PCIE_FIGURES; i++)
            figures[i] = (uint32_t)row[1 + i];
        pcie_sample_add(sampler, row[0], figures);
    }
}

static void read_ports(struct store *store, const struct sampler *sampler, enum sample_kind kind)
{
#define SIDE(x) \
    ", " x "packet:real, " x "byte:real, " x "packets:real, " x "bytes:real, " x "errors:real, " x "dropped:real"
    const struct table *table = store_table(store, &sampler->device->setup, kind == SAMPLE_NIC ? "nic.db" : "roce.db",
                                            kind == SAMPLE_NIC ? "NicOriginalData" : "RoceOriginalData",
                                            "timestamp, bandwidth:real" SIDE("rx") SIDE("tx") ", funcid:real");
    struct sample_line line = {.count = table->column_count - 1};
    for (size_t i = 0; store_row(table, i, &line, table->column_count * sizeof(union cell)); i++)
        port_sample_add(sampler, kind, &line);
}

void stored_read_samples(struct store *store, size_t device)
{
    const struct sampler sampler = {store->capture, &store->capture->devices.items[device], store->scratch};
    read_usage(store, &sampler);
    read_rates(store, &sampler);
    read_pcie(store, &sampler);
    read_ports(store, &sampler, SAMPLE_NIC);
    read_ports(store, &sampler, SAMPLE_ROCE);
}
