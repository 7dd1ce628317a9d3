/* The default thresholds, by mode. Their names are a promise: users' files refer to them. */
#include "recipes/diagnosis/thresholds.h"

// clang-format off
const struct threshold THRESHOLDS[] = {
    {"diagnose.slow_kernels", 1.05, UNIT_TIMES, WHEN_ABOVE,
     {{"Kernel time against peers, for the same kernels and shapes", "相同算子与 shape 的耗时相对同类 rank 的倍数"}},
     {{"Healthy devices agree within a few percent; 5% is halfway to the 10% that must be caught.",
       "健康设备之间相差仅百分之几；5% 是必须发现的 10% 的一半。"}}},

    {0},
};
// clang-format on
