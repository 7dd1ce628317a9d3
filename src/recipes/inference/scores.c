#include "recipes/inference/scores.h"

#define PREFIX "bottleneck."
#define DEVICE "TASK, COMMUNICATION_OP: startNs, endNs"
#define HOST "PYTORCH_API, CANN_API: name, startNs, endNs"
#define KERNELS "TASK.startNs, endNs; COMPUTE_TASK_INFO.opType"
#define COPIES "TASK.startNs, endNs; MEMCPY_INFO.memcpyOperation; CANN_API aclrtMemcpy"
#define SIZES "COMMUNICATION_OP.count, dataType"

// clang-format off
static const struct gauge GAUGES[] = {
    {PREFIX "idle", M_IdleNs, M_WindowNs, DEVICE, 0.5},
    {PREFIX "host_only", M_HostOnlyNs, M_WindowNs, HOST, 0.5},
    {PREFIX "idle_ns", M_IdleNs, M_Steps, DEVICE},
    {PREFIX "dispatches", M_Dispatches, M_Steps, HOST},
    {PREFIX "host_busy", M_HostBusyNs, M_WindowNs, HOST},
    {PREFIX "eager_dispatches", M_Dispatches, M_Steps, HOST},
    {PREFIX "graph_kernels", M_GraphKernels, M_Kernels, "TASK.modelId"},
    {PREFIX "syncs", M_Syncs, M_Steps, HOST},
    {PREFIX "prefill_host_only", M_HostOnlyNs, M_WindowNs, HOST},
    {PREFIX "gaps", M_Gaps, M_NONE, DEVICE},
    {PREFIX "mean_gap_ns", M_GapNs, M_Gaps, DEVICE},
    {PREFIX "busy", M_BusyNs, M_WindowNs, DEVICE, 1},
    {PREFIX "compute", M_ComputeNs, M_WindowNs, KERNELS, 1},
    {PREFIX "little_exposed", M_ExposedNs, M_WindowNs, DEVICE},
    {PREFIX "mac", M_MacRatio, M_NONE, "TASK_PMU_INFO aic_mac_ratio"},
    {PREFIX "vector", M_VectorRatio, M_NONE, "TASK_PMU_INFO aiv_vec_ratio"},
    {PREFIX "mte2", M_Mte2Ratio, M_NONE, "TASK_PMU_INFO aic_mte2_ratio, aiv_mte2_ratio"},
    {PREFIX "idle_mac", M_MacRatio, M_NONE, "TASK_PMU_INFO aic_mac_ratio"},
    {PREFIX "peak", M_PeakShare, M_NONE, "COMPUTE_TASK_INFO.inputShapes, outputShapes; --peak_tflops"},
    {PREFIX "attention", M_AttentionNs, M_ComputeNs, KERNELS},
    {PREFIX "decode_mac", M_MacRatio, M_NONE, "TASK_PMU_INFO aic_mac_ratio"},
    {PREFIX "decode_mte2", M_Mte2Ratio, M_NONE, "TASK_PMU_INFO aic_mte2_ratio, aiv_mte2_ratio"},
    {PREFIX "tiny_kernel_ns", M_MedianKernelNs, M_NONE, KERNELS},
    {PREFIX "communication", M_CommunicationNs, M_BusyNs, DEVICE, 0.5},
    {PREFIX "exposed_communication", M_ExposedCommunicationNs, M_WindowNs, DEVICE, 0.5},
    {PREFIX "latency_ns", M_MedianCollectiveNs, M_NONE, DEVICE},
    {PREFIX "bandwidth_bytes", M_MedianCollectiveBytes, M_NONE, SIZES},
    {PREFIX "overlap", M_OverlappedNs, M_CommunicationNs, DEVICE},
    {PREFIX "small_message_ns", M_MedianCollectiveNs, M_NONE, DEVICE},
    {PREFIX "prefill_bytes", M_MedianCollectiveBytes, M_NONE, SIZES},
    {PREFIX "exposed_copies", M_ExposedCopyNs, M_WindowNs, COPIES, 0.5},
    {PREFIX "host_copies", M_HostCopyNs, M_HostBusyNs, HOST},
    {PREFIX "d2h_ns", M_DeviceToHostNs, M_Steps, COPIES},
    {PREFIX "h2d_ns", M_HostToDeviceNs, M_Steps, COPIES},
};

const struct scoring SCORINGS[BOUNDS] = {
    {"host_scheduling", M_IdleNs, {"idle"}, {
        {{"idle", 45}, {"host_only", 45}},
        {{"dispatches", 35}, {"idle_ns", 35}},
        {{"host_busy", 20}}}},
    {"npu_compute", M_ComputeNs, {"busy", "compute"}, {
        {{"compute", 55}},
        {{"little_exposed", 25, true}},
        {{"mac", 20, true, "compute_bound"}, {"vector", 20, true, "compute_bound"}, {"peak", 20, true, "compute_bound"},
         {"mte2", 12, true, "memory_bound"}},
        {{"idle_mac", 0, true, "idle_pipes"}}}},
    {"communication", M_ExposedCommunicationNs, {"exposed_communication", "communication"}, {
        {{"exposed_communication", 65}},
        {{"latency_ns", 20, true, "latency_bound"}, {"bandwidth_bytes", 15, true, "bandwidth_bound"}},
        {{"overlap", 15, true}}}},
    {"copies", M_ExposedCopyNs, {"exposed_copies"}, {
        {{"exposed_copies", 65}},
        {{"h2d_ns", 20, false, "host_to_device"}, {"d2h_ns", 20, false, "device_to_host"},
         {"host_copies", 20, false, "blocking"}},
        {{"syncs", 15}}}},
};
// clang-format on

const struct gauge *gauge_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(GAUGES); i++)
        if (!strcmp(GAUGES[i].threshold + strlen(PREFIX), name))
            return &GAUGES[i];
    fatal("there is no gauge %s", name);
}

double gauge_read(const struct gauge *gauge, const struct usage *usage)
{
    double value = usage->of[gauge->measure], over = gauge->over ? usage->of[gauge->over] : 1;
    return over > 0 ? value / over : NULL_REAL;
}

bool gauge_is_crossed(const struct table *thresholds, const char *name, const struct usage *usage)
{
    const struct gauge *gauge = gauge_named(name);
    return threshold_is_crossed(thresholds, gauge->threshold, gauge_read(gauge, usage));
}

/* Half of the weight at the threshold, and evenly more from there on. Negative if it is not crossed. */
static double points_of(const struct table *thresholds, const struct choice *choice, const struct usage *usage)
{
    if (!gauge_is_crossed(thresholds, choice->gauge, usage))
        return -1;
    const struct gauge *gauge = gauge_named(choice->gauge);
    double from = threshold_value(thresholds, gauge->threshold), full = gauge->full > 0 ? gauge->full : 2 * from;
    double beyond = choice->is_flat || full <= from ? 1 : (gauge_read(gauge, usage) - from) / (full - from);
    return choice->weight * (1 + fmin(beyond, 1)) / 2;
}

struct score score_of(const struct table *thresholds, enum bound bound, const struct usage *usage)
{
    const struct scoring *scoring = &SCORINGS[bound];
    struct score score = {0};
    for (size_t i = 0; i < MOST_GATES && scoring->gates[i]; i++)
        if (!gauge_is_crossed(thresholds, scoring->gates[i], usage))
            return (struct score){isnan(gauge_read(gauge_named(scoring->gates[i]), usage)) ? NULL_REAL : 0};
    for (size_t term = 0; term < MOST_TERMS; term++) {
        const struct choice *choices = scoring->terms[term], *best = NULL;
        double most = -1;
        for (const struct choice *choice = choices; choice < choices + MOST_CHOICES && choice->gauge; choice++) {
            double points = points_of(thresholds, choice, usage);
            if (points > most)
                most = points, best = choice;
        }
        score.value += best ? most : 0;
        score.detail = best && !score.detail ? best->detail : score.detail;
    }
    /* Both directions often count in full, and then the longer names it. */
    if (bound == BOUND_COPY && score.detail && usage->of[M_DeviceToHostNs] > usage->of[M_HostToDeviceNs] &&
        gauge_is_crossed(thresholds, "d2h_ns", usage))
        score.detail = "device_to_host";
    score.value = round(10 * score.value) / 10;
    return score;
}

bool score_is_bottleneck(const struct table *thresholds, struct score score)
{
    return threshold_is_crossed(thresholds, PREFIX "score", score.value);
}
