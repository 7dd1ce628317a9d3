#include "recipes/bubble/rules.h"

// clang-format off
const struct rule RULES[RULE_COUNT] = {
    [LOW_UTILIZATION] = {
        "low_utilization", "Utilization", 1, "bubble.utilization", "bubble.utilization_high",
        "mean(AicoreTime / (AicoreTime + total wait))", "Core Total Work Time, Total Wait Time", "-WaitUs", "WaitUs",
        {{"Low utilization", "核利用率低"}},
        {{"The cores run tasks for only {0} of their time.", "各核平均只有 {0} 的时间在执行任务。"}},
        {{"The kernel takes {0} longer than the busiest core needs for its tasks.",
          "算子耗时比最忙的核执行任务所需的时间多 {0}。"}},
        {{"Total wait of {0}", "{0} 的总等待时间"}},
        {{"l2_affine_scheduling", LEVEL_HIGH,
          {{"Schedule a task on the core that made its input (L2 affinity).", "改用 L2 亲和调度，让任务在产生其输入的核上执行。"}},
          {{"Utilization rises and the kernel time falls in the next run.", "下一次运行的利用率上升，算子耗时下降。"}},
          {{"A graph with tangled dependencies can get slower.", "依赖复杂的图可能变慢。"}},
          "@pypto.frontend.jit(runtime_options={\"device_sched_mode\": 1})", GAIN_DERIVED},
         {"larger_cube_tiles", LEVEL_MEDIUM,
          {{"Use larger cube tiles, so that each task computes more for what it loads.", "增大 Cube tile，提高每个任务的计算访存比。"}},
          {{"The AIC cores' utilization rises.", "AIC 核的利用率上升。"}},
          {{"Tiles must fit L0 and L1, and too few tasks leave cores idle.", "tile 不能超出 L0 与 L1 的容量；任务过少会使部分核空闲。"}},
          "pypto.set_cube_tile_shapes([128, 128], [64, 256], [256, 256])  # m, k, n"}}},
    [SCHEDULING_BUBBLES] = {
        "scheduling_bubbles", "BubbleRate", 1, "bubble.rate", "bubble.rate_high",
        "mean(schedule wait / (AicoreTime + schedule wait))", "Wait Schedule Time", "-ScheduleWaitUs", "ScheduleWaitUs",
        {{"Scheduling bubbles", "调度气泡"}},
        {{"The mean bubble rate is {0}.", "平均气泡率为 {0}。"}},
        {{"Tasks are ready but not yet dispatched, for up to {0} on one core.", "任务已就绪却未被下发，单个核最多因此等待 {0}。"}},
        {{"Schedule wait of {0}", "{0} 的等待调度时间"}},
        {{"larger_tasks", LEVEL_HIGH,
          {{"Make the tasks larger, so that fewer have to be dispatched.", "增大任务粒度，减少需要下发的任务数。"}},
          {{"The task counts and the bubble rate fall.", "任务数与气泡率下降。"}},
          {{"Too few tasks spread unevenly over the cores.", "任务过少会使各核负载不均。"}},
          "pypto.set_vec_tile_shapes(32, 512)", GAIN_DERIVED},
         {"loop_unroll", LEVEL_HIGH,
          {{"Unroll the loop over a dynamic axis, with a vector tile to suit each length.",
            "用 loop_unroll 展开动态轴上的循环，并为每种展开长度设置合适的 Vector tile。"}},
          {{"The schedule waits of the loop's tasks fall.", "该循环中任务的等待调度时间下降。"}},
          {{"Each length is compiled apart, so the build takes longer.", "每种展开长度都要单独编译，编译时间变长。"}},
          "for first, length in pypto.loop_unroll(0, rows, 1, unroll_list=[32, 8, 1]):\n"
          "    pypto.set_vec_tile_shapes(length, 256)\n"
          "    ...  # rows first to first + length", GAIN_DERIVED},
         {"l1_reuse", LEVEL_MEDIUM,
          {{"Merge cube subgraphs that load the same data into L1.", "合并向 L1 搬入相同数据的 Cube 子图（L1 复用）。"}},
          {{"The AIC cores run fewer tasks, and their AicoreTime falls.", "AIC 核的任务数与 AicoreTime 下降。"}},
          {{"Merged subgraphs no longer run side by side.", "合并后的子图不能再并行。"}},
          "pypto.set_pass_options(cube_l1_reuse_setting={-1: 4})"}}},
    [CORE_IMBALANCE] = {
        "core_imbalance", "RatedBalance", 1, "bubble.balance", "bubble.balance_high",
        "1 - standard deviation(AicoreTime) / mean(AicoreTime)", "Core Total Work Time, Total Wait Time", "-AicoreUs",
        "AicoreUs",
        {{"Uneven load", "负载不均"}},
        {{"The load balance is only {0}.", "负载均衡度仅为 {0}。"}},
        {{"The busiest core computes for {0} longer than the mean of its kind.", "最忙的核比同类核的平均值多计算 {0}。"}},
        {{"AicoreTime of {0}", "{0} 的 AicoreTime"}},
        {{"even_tiles", LEVEL_HIGH,
          {{"Choose tile sizes that divide the shape into a multiple of the number of cores.",
            "调整 tile 大小，使任务数为核数的整数倍。"}},
          {{"The cores' task counts and AicoreTime draw together.", "各核的任务数与 AicoreTime 趋于一致。"}},
          {{"Smaller tiles mean more tasks to dispatch.", "tile 变小会增加需要下发的任务数。"}},
          "# 768 x 1024 in tiles of 128 x 256 is 24 tasks, one for each of 24 cube cores\n"
          "pypto.set_cube_tile_shapes([128, 128], [64, 256], [256, 256])\n"
          "# 1536 x 512 in tiles of 32 x 512 is 48 tasks, one for each of 48 vector cores\n"
          "pypto.set_vec_tile_shapes(32, 512)", GAIN_DERIVED}}},
    [PREDECESSOR_WAIT] = {
        "predecessor_wait", "AicPredecessorWaitUs", 1000, "bubble.predecessor_wait_ns", NULL,
        "max(predecessor wait of an AIC core)", "Wait Predecessor Time", "-PredecessorWaitUs", "PredecessorWaitUs",
        {{"Long waits for predecessors", "等待前驱过久"}},
        {{"A cube core waits {0} for the tasks that its own depend on.", "有 Cube 核等待前驱任务达 {0}。"}},
        {{"A chain of dependencies keeps that core idle for {0}.", "任务依赖链使该核空闲 {0}。"}},
        {{"Predecessor wait of {0}", "{0} 的等待前驱时间"}},
        {{"merge_subgraphs", LEVEL_HIGH,
          {{"Remove needless dependencies, and merge a chain of small subgraphs into one.",
            "去掉不必要的依赖，并把串行的小子图合并为一个。"}},
          {{"The AIC cores' predecessor waits fall.", "AIC 核的等待前驱时间下降。"}},
          {{"Not every chip can merge cube and vector operations in one scope.", "并非所有芯片都支持在同一 scope 中合并 Cube 与 Vector 操作。"}},
          "pypto.set_pass_options(sg_set_scope=1)\n"
          "...  # the operations to merge\n"
          "pypto.set_pass_options(sg_set_scope=-1)", GAIN_DERIVED}}},
};

const struct stage_advice STAGE_ADVICE[TUNING_STAGES] = {
    {"front_end", {{"Front end", "前端"}}, {{"loops, tile shapes, data movement", "循环写法、tile 形状、数据搬运"}}},
    {"swimlane", {{"Swimlane", "泳道图"}}, {{"stitching, graph merging, scheduling", "Stitch、合图、调度策略"}}},
    {"in_core", {{"In core", "核内"}}, {{"special shapes, redundant work, the tail axis", "特殊 shape、冗余计算、尾轴"}}},
};
// clang-format on
