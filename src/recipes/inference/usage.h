/* Where a rank's time went, in the whole window and in each phase. docs/bottleneck.md defines each measure. */
#pragma once

#include "recipes/inference/steps.h"

/* Each is a column of the table BottleneckUsage, of this type. */
// clang-format off
#define MEASURES(X) \
    X(Steps, int) X(WindowNs, int) X(BusyNs, int) X(ComputeNs, int) X(FusedNs, int) X(CommunicationNs, int) \
    X(OverlappedNs, int) X(ExposedCommunicationNs, int) X(CopyNs, int) X(ExposedCopyNs, int) X(ExposedNs, int) \
    X(HostToDeviceNs, int) X(DeviceToHostNs, int) X(GraphGapNs, int) X(IdleNs, int) X(Gaps, int) X(GapNs, int) \
    X(HostBusyNs, int) X(HostCopyNs, int) X(HostOnlyNs, int) X(Dispatches, int) X(Syncs, int) X(IdleAfterSyncNs, int) \
    X(Kernels, int) X(GraphKernels, int) X(MedianKernelNs, real) X(TinyKernelNs, int) \
    X(AttentionNs, int) X(MacRatio, real) \
    X(Mte2Ratio, real) X(VectorRatio, real) X(Tflops, real) X(PeakShare, real) X(Collectives, int) \
    X(MedianCollectiveNs, real) X(MedianCollectiveBytes, real)
// clang-format on
#define MEASURE_SYMBOL(name, type) M_##name,
enum measure { M_NONE, MEASURES(MEASURE_SYMBOL) MEASURE_COUNT };

/* NaN is unknown. Sums of nanoseconds are exact up to 104 days. */
struct usage {
    double of[MEASURE_COUNT];
};

const char *measure_name(enum measure measure);
struct usage usage_unknown(void);
/* Rank, Scope, StepBasis, PhaseBasis, Confidence, and the measures. */
struct table *usage_table(struct arena *arena);
void usage_append(struct table *table, int64_t rank, enum phase scope, const struct steps *steps,
                  const struct usage *usage);
struct usage usage_of_row(const struct table *table, size_t row);

struct observed {
    const struct device_work *work;
    const struct host_work *host;
    const struct steps *steps;
    struct intervals busy, window;
    double least_gap_ns, tiny_kernel_ns, peak_tflops;
};

/* These fill one usage for each scope: the first from unions of time, the second from the events one by one. */
void usage_measure_time(struct arena *arena, const struct observed *observed, struct usage usages[PHASES]);
void usage_measure_events(struct arena *arena, const struct observed *observed, struct usage usages[PHASES]);
enum { TOP_OPERATORS = 20 };

/* Scope, OpType, Class, Count and TotalNs of the operators that took longest in each scope. */
struct table *usage_top_operators(struct arena *arena, const struct observed *observed);
