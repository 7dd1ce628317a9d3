#include "profile/raw/metrics.h"

#include "base/number.h"

enum formula {
    TOTAL_TIME,
    TOTAL_CYCLES,
    SHARE,     /* of the cycles */
    TIME,      /* that share of the total time */
    QUOTIENT,  /* of the two events */
    BANDWIDTH, /* the weight is bits an event */
    SUM,       /* weighted */
    KILOBYTES, /* the same, under another unit */
    OPERATIONS /* the same, but 0 without cycles */
};

enum { BOTH, CUBE_ONLY, VECTOR_ONLY, MOST_TERMS = 5 };

struct metric {
    const char *name;
    enum formula formula;
    int shown_for; /* in op_summary; the database has all */
    uint32_t events[MOST_TERMS];
    double weights[MOST_TERMS];
};

#define PIPE(unit, shown_for, ...)                  \
    {unit "_time", TIME, shown_for, {__VA_ARGS__}}, \
    {                                               \
        unit "_ratio", SHARE, shown_for,            \
        {                                           \
            __VA_ARGS__                             \
        }                                           \
    }
#define ICACHE                              \
    {                                       \
        "icache_miss_rate", QUOTIENT, BOTH, \
        {                                   \
            0x55, 0x54                      \
        }                                   \
    }

// clang-format off
static const struct metric TOTALS[] = {{"total_time", TOTAL_TIME}, {"total_cycles", TOTAL_CYCLES}, {0}};
static const struct metric_group {
    const char *name;
    struct metric metrics[MOST_METRICS / 2 - 2];
} GROUPS[] = {
    {"PipeUtilization", {
        PIPE("vec", VECTOR_ONLY, 0x8), PIPE("mac", CUBE_ONLY, 0xa), PIPE("scalar", BOTH, 0x9),
        PIPE("mte1", CUBE_ONLY, 0xb), PIPE("mte2", BOTH, 0xc), PIPE("mte3", BOTH, 0xd), ICACHE}},
    {"PipeUtilizationExct", {
        PIPE("mac", CUBE_ONLY, 0x416, 0x417), PIPE("scalar", BOTH, 0x9), PIPE("mte1", CUBE_ONLY, 0x302),
        PIPE("mte2", BOTH, 0xc), PIPE("fixpipe", CUBE_ONLY, 0x303), ICACHE}},
    {"PipelineExecuteUtilization", {
        PIPE("vec_exe", BOTH, 0x12c), PIPE("mac_exe", BOTH, 0x49, 0x4a), PIPE("scalar_exe", BOTH, 0x9),
        PIPE("mte1_exe", BOTH, 0x302), PIPE("mte2_exe", BOTH, 0xc), PIPE("mte3_exe", BOTH, 0xd),
        PIPE("fixpipe_exe", BOTH, 0x303)}},
    {"ArithmeticUtilization", {
        {"mac_fp16_ratio", SHARE, CUBE_ONLY, {0x49}}, {"mac_int8_ratio", SHARE, CUBE_ONLY, {0x4a}},
        {"vec_fp32_ratio", SHARE, VECTOR_ONLY, {0x4b}}, {"vec_fp16_ratio", SHARE, VECTOR_ONLY, {0x4c, 0x4d}},
        {"vec_int32_ratio", SHARE, VECTOR_ONLY, {0x4e}}, {"vec_misc_ratio", SHARE, VECTOR_ONLY, {0x4f}},
        {"cube_fops", OPERATIONS, CUBE_ONLY, {0x49, 0x4a}, {8192, 16384}},
        {"vector_fops", OPERATIONS, VECTOR_ONLY, {0x4c, 0x4d, 0x4b, 0x4e, 0x4f}, {128, 64, 64, 64, 32}}}},
    {"Memory", {
        {"ub_read_bw", BANDWIDTH, VECTOR_ONLY, {0x15}, {1024}}, {"ub_write_bw", BANDWIDTH, VECTOR_ONLY, {0x16}, {1024}},
        {"l1_read_bw", BANDWIDTH, CUBE_ONLY, {0x31}, {4096}}, {"l1_write_bw", BANDWIDTH, CUBE_ONLY, {0x32}, {1024}},
        {"main_mem_read_bw", BANDWIDTH, BOTH, {0x12}, {64}}, {"main_mem_write_bw", BANDWIDTH, BOTH, {0x13}, {64}},
        {"l2_read_bw", BANDWIDTH, BOTH, {0xf}, {2048}}, {"l2_write_bw", BANDWIDTH, BOTH, {0x10}, {2048}}}},
    {"MemoryL0", {
        {"l0a_read_bw", BANDWIDTH, CUBE_ONLY, {0x1b}, {4096}}, {"l0a_write_bw", BANDWIDTH, CUBE_ONLY, {0x1c}, {4096}},
        {"l0b_read_bw", BANDWIDTH, CUBE_ONLY, {0x21}, {4096}}, {"l0b_write_bw", BANDWIDTH, CUBE_ONLY, {0x22}, {2048}},
        {"l0c_read_bw", BANDWIDTH, VECTOR_ONLY, {0x27}, {2048}},
        {"l0c_write_bw", BANDWIDTH, VECTOR_ONLY, {0x29}, {2048}},
        {"l0c_read_bw_cube", BANDWIDTH, CUBE_ONLY, {0x28}, {8192}},
        {"l0c_write_bw_cube", BANDWIDTH, CUBE_ONLY, {0x2a}, {8192}}}},
    {"MemoryUB", {
        {"ub_read_bw_vector", BANDWIDTH, VECTOR_ONLY, {0x43}, {256}},
        {"ub_write_bw_vector", BANDWIDTH, VECTOR_ONLY, {0x44}, {256}},
        {"ub_read_bw_scalar", BANDWIDTH, BOTH, {0x37}, {128}}, {"ub_write_bw_scalar", BANDWIDTH, BOTH, {0x38}, {128}}}},
    {"ResourceConflictRatio", {
        {"vec_bankgroup_cflt_ratio", SHARE, VECTOR_ONLY, {0x64}}, {"vec_bank_cflt_ratio", SHARE, VECTOR_ONLY, {0x65}},
        {"vec_resc_cflt_ratio", SHARE, VECTOR_ONLY, {0x66}}}},
    {"L2Cache", {
        {"write_cache_hit", SUM, BOTH, {0x500}, {1}}, {"write_cache_miss_allocate", SUM, BOTH, {0x502}, {1}},
        {"r0_read_cache_hit", SUM, BOTH, {0x504}, {1}}, {"r0_read_cache_miss_allocate", SUM, BOTH, {0x506}, {1}},
        {"r1_read_cache_hit", SUM, BOTH, {0x508}, {1}}, {"r1_read_cache_miss_allocate", SUM, BOTH, {0x50a}, {1}}}},
    {"MemoryAccess", {
        {"read_main_memory_datas", KILOBYTES, BOTH, {0x50d, 0x50e}, {0.125, 0.125}},
        {"write_main_memory_datas", KILOBYTES, BOTH, {0x50c}, {0.125}},
        {"GM_to_L1_datas", KILOBYTES, BOTH, {0x32, 0x206}, {0.25, -0.25}},
        {"L0C_to_L1_datas", KILOBYTES, BOTH, {0x206}, {0.125}},
        {"L0C_to_GM_datas", KILOBYTES, BOTH, {0x20c, 0x206}, {0.125, -0.125}},
        {"GM_to_UB_datas", KILOBYTES, BOTH, {0x3e}, {0.125}}, {"UB_to_GM_datas", KILOBYTES, BOTH, {0x3d}, {0.125}}}},
};

/* Where the chips with HWTS differ from the above. They lack a metric that has no events here. */
static const struct {
    int64_t platform; /* 0 for both */
    struct metric metric;
} OLDER[] = {
    {0, {"l1_write_bw", BANDWIDTH, BOTH, {0x32}, {2048}}}, {0, {"l2_read_bw"}}, {0, {"l2_write_bw"}},
    {0, {"l0b_read_bw", BANDWIDTH, BOTH, {0x21}, {2048}}}, {0, {"l0c_read_bw_cube", BANDWIDTH, BOTH, {0x28}, {2048}}},
    {0, {"l0c_write_bw_cube", BANDWIDTH, BOTH, {0x2a}, {2048}}},
    {PLATFORM_310P, {"vector_fops", OPERATIONS, BOTH, {0x4c, 0x4d, 0x4b, 0x4e, 0x4f}, {128, 64, 64, 16, 16}}},
};
// clang-format on

/* NULL if the chip lacks it. */
static const struct metric *for_chip(const struct raw_setup *setup, const struct metric *formula)
{
    for (size_t i = 0; has_hwts(setup) && i < COUNT_OF(OLDER); i++)
        if (!strcmp(OLDER[i].metric.name, formula->name) &&
            (!OLDER[i].platform || OLDER[i].platform == setup->platform))
            return OLDER[i].metric.events[0] ? &OLDER[i].metric : NULL;
    return formula;
}

static bool add_metrics(struct raw_capture *capture, const struct raw_setup *setup, enum core core,
                        const struct metric *formulas)
{
    static const char *const UNITS[] = {
        [TIME] = "(us)", [BANDWIDTH] = "(GB/s)", [KILOBYTES] = "(KB)", [OPERATIONS] = NULL};
    const char *prefix = setup->platform != PLATFORM_910B ? "" : core == CORE_CUBE ? "aic_" : "aiv_";
    for (; formulas->name; formulas++) {
        const struct metric *formula = for_chip(setup, formulas);
        if (!formula)
            continue;
        const char *name = arena_printf(capture->arena, "%s%s", prefix, formula->name), *unit = UNITS[formula->formula];
        struct raw_metric metric = {formula, core, name_of(&capture->names, name)};
        if (formula->formula == TOTAL_TIME)
            metric.header = core == CORE_CUBE ? "aicore_time(us)" : "aiv_time(us)";
        else if (has_hwts(setup) || formula->shown_for != (core == CORE_CUBE ? VECTOR_ONLY : CUBE_ONLY))
            metric.header = arena_printf(capture->arena, "%s%s", name, unit ? unit : "");
        for (; metric.term_count < MOST_TERMS && formula->events[metric.term_count]; metric.term_count++) {
            uint8_t *counter = &metric.counters[metric.term_count];
            while (setup->cores[core].events[*counter] != formula->events[metric.term_count])
                if (++*counter == PMU_COUNTERS)
                    return false;
        }
        ARENA_PUSH(capture->arena, capture->metrics.items, capture->metrics.count, metric);
    }
    return true;
}

/* The 310B has events of its own, of which one group is known. The oldest chips lack the later groups. */
static bool chip_has_group(const struct raw_setup *setup, const char *name)
{
    if (has_hwts(setup) &&
        (!strcmp(name, "PipeUtilizationExct") || !strcmp(name, "L2Cache") || !strcmp(name, "MemoryAccess")))
        return false;
    return (setup->platform == PLATFORM_310B) == !strcmp(name, "PipelineExecuteUtilization");
}

static bool add_core(struct raw_capture *capture, const struct raw_setup *setup, enum core core)
{
    const char *name = setup->cores[core].metrics;
    if (!chip_has_group(setup, name))
        return false;
    for (size_t i = 0; i < COUNT_OF(GROUPS); i++)
        if (!strcmp(GROUPS[i].name, name))
            return add_metrics(capture, setup, core, TOTALS) && add_metrics(capture, setup, core, GROUPS[i].metrics);
    return false;
}

void metrics_choose(struct raw_capture *capture)
{
    size_t device = 0;
    while (device < capture->devices.count && !capture->devices.items[device].counters)
        device++;
    if (device < capture->devices.count)
        metrics_choose_for(capture, &capture->devices.items[device].setup);
}

void metrics_choose_for(struct raw_capture *capture, const struct raw_setup *setup)
{
    for (enum core core = 0; core < (setup->platform == PLATFORM_910B ? CORE_KINDS : 1); core++) {
        if (add_core(capture, setup, core))
            continue;
        reading_note(capture->reading, "%s: the counters '%s' are not decoded for this chip, and are left out",
                     setup->name, setup->cores[core].metrics);
        capture->metrics.count = 0;
        return;
    }
}

/* The cycles are of all blocks, which run in rounds of as many as there are cores. */
static double total_time_us(const struct raw_counters *counters, uint64_t blocks, uint64_t cores)
{
    if (!blocks || !cores || !counters->mhz)
        return 0;
    uint64_t rounds = (blocks + cores - 1) / cores;
    return (double)counters->cycles * 1e6 / (counters->mhz * 1e6) / (double)blocks * (double)rounds;
}

static double evaluate(const struct raw_metric *metric, const struct raw_counters *counters, double time_us, double hz)
{
    enum formula formula = metric->formula->formula;
    double cycles = (double)counters->cycles, sum = 0, terms[MOST_TERMS] = {0};
    if (formula == TOTAL_TIME || formula == TOTAL_CYCLES)
        return formula == TOTAL_TIME ? time_us : cycles;
    if (!counters->cycles && formula != SUM && formula != KILOBYTES)
        return 0;
    for (size_t i = 0; i < metric->term_count; i++) {
        double value = (double)counters->values[metric->counters[i]];
        sum += terms[i] = formula < BANDWIDTH ? value / cycles : value * metric->formula->weights[i];
    }
    if (formula == QUOTIENT)
        return terms[1] > 0 ? terms[0] / terms[1] : 0;
    if (formula == BANDWIDTH)
        return hz > 0 ? sum / (cycles / hz) / 0x1p33 : 0;
    return formula == TIME ? time_us * sum : sum;
}

void metrics_of_task(const struct raw_capture *capture, const struct raw_task *task, double values[MOST_METRICS])
{
    const struct raw_device *device = &capture->devices.items[task->device];
    const struct raw_kernel *kernel = kernel_of(capture, task);
    double time_us = 0;
    if (device->stored_metrics) {
        size_t count = capture->metrics.count;
        memcpy(values, device->stored_metrics + task->counters[CORE_CUBE] * count, count * sizeof *values);
        return;
    }
    for (size_t i = 0; i < capture->metrics.count; i++) {
        const struct raw_metric *metric = &capture->metrics.items[i];
        values[i] = 0;
        if (task->counters[metric->core] == NO_ROW)
            continue;
        const struct raw_counters *counters = &device->counters[task->counters[metric->core]];
        uint32_t blocks = !kernel ? 0 : metric->core == task->main_core ? kernel->blocks : kernel->mix_blocks;
        if (metric->formula->formula == TOTAL_TIME)
            time_us = total_time_us(counters, blocks, device->setup.cores[metric->core].count);
        if (metric->formula->formula == TOTAL_TIME && device->setup.platform != PLATFORM_910B)
            time_us = round_like_python(time_us, 2); /* as msprof does for these chips */
        values[i] = evaluate(metric, counters, time_us, device->setup.core_mhz * 1e6);
    }
}

bool metric_is_time(const struct raw_metric *metric)
{
    return metric->formula->formula == TOTAL_TIME || metric->formula->formula == TIME;
}

bool metric_is_cycles(const struct raw_metric *metric)
{
    return metric->formula->formula == TOTAL_CYCLES;
}
