#include "recipes/diagnosis/cluster/texts.h"

// clang-format off
const struct diagnose_phrases SAY = {
    .title = {{"Cluster diagnosis", "集群诊断报告"}},
    .with_aside = {{"{0} ({1})", "{0}（{1}）"}},
    .device = {{"device {0}", "device {0}"}},
    .unprofiled_rank = {{"a rank that was not profiled", "一个未采集的 rank"}},
    .other_ranks = {{"the job's other ranks", "任务的其他 rank"}},
    .link_from = {{"the link from {0} to {1}", "{0} 到 {1} 的链路"}},
    .link_between = {{"the link between {0} and {1}", "{0} 与 {1} 之间的链路"}},
    .links_of = {{"{0} links of {1}", "{1} 的 {0} 条链路"}},
    .whole_node = {{"the whole node {0} ({1})", "整个节点 {0}（{1}）"}},
    .rotating = {{"a rank that rotates among {0}", "在 {0} 之间轮换的 rank"}},
    .in_step = {{" in step {0}", "（step {0}）"}},
    .in_steps = {{" in steps {0}", "（step {0}）"}},
    .which_kernels = {{"The extra time is mostly in {0}.", "多出的时间主要在 {0}。"}},
    .only_here = {{"its peers do not run it", "同类 rank 未运行"}},
    .no_shapes =
        {{"Shapes were not recorded, so larger inputs would look the same; capture with profiler_level=Level1 to "
          "rule them out.",
          "未采集 shape，输入更大也会有同样的表现；请用 profiler_level=Level1 采集以排除这种可能。"}},
    .frequencies = {{"They ran at {0}, and its peers' at {1}.", "其频率为 {0}，同类 rank 为 {1}。"}},
    .bandwidths =
        {{"This {0} link moves {1}, where like links move {2}.", "这条 {0} 链路的带宽为 {1}，同类链路为 {2}。"}},
    .graph_gaps =
        {{"The trace shows gaps, but in graph mode those may be kernels that it lacks, so the host is not blamed.",
          "时间线上有空隙，但图模式下这可能是未被记录的算子，因此不归因于 Host。"}},
    .stage_times =
        {{"A step computes for {1} on {0}, and for {3} on {2}.", "每个 step 中，{0} 计算 {1}，{2} 计算 {3}。"}},
    .node_why =
        {{"Most ranks of the host have it, so look at what they share: power, cooling, CPUs and other tenants.",
          "该节点的多数 rank 都有此现象，应检查它们共用的部分：供电、散热、CPU 及其他任务。"}},
    .rotating_why =
        {{"The slow rank rotates from step to step, so draining one device will not help.",
          "慢 rank 随 step 轮换，下线某一张卡不能解决问题。"}},
    .hidden =
        {{"Little of this reaches the step time, because something else is slower still.",
          "由于还有更慢的环节，它对 step 耗时的影响很小。"}},
    .stages_title = {{"Pipeline stages", "流水线 stage"}},
    .stages_aside =
        {{"Apart from any fault, the pipeline's stages are unequal. {0} Even stages would save up to {1} a step.",
          "除故障之外，流水线各 stage 的负载也不均衡。{0}完全均衡后每步最多可节省 {1}。"}},
    .blame_title = {{"Who the others wait for", "其他 rank 在等待谁"}},
    .blame_text =
        {{"Blamed is the waiting of all other ranks, in a mean step, that leads back to this one. A rank with a "
          "long wait of its own is a victim.",
          "Blamed 是平均每个 step 中，其他所有 rank 的等待里可追溯到该 rank 的部分。自身等待时间长的 rank 是受"
          "害者。"}},
    .blamed_share = {{"Share of all waiting that leads back here", "可追溯至此的等待占全部等待的比例"}},
    .longest_gap = {{"Longest idle gap", "最长的空闲间隙"}},
    .heaviest_stage = {{"Computing of the heaviest stage", "最重 stage 的计算时间"}},
    .lightest_stage = {{"Computing of the lightest stage", "最轻 stage 的计算时间"}},
    .step_time = {{"Mean step", "平均 step 耗时"}},
    .compute = {{"Computing", "计算"}},
    .exposed = {{"Exposed communication", "未掩盖的通信"}},
    .free = {{"Free", "空闲"}},
    .waiting = {{"Waiting for other ranks", "等待其他 rank"}},
    .world_size = {{"Ranks in the job", "任务的 rank 数"}},
    .stage_count = {{"Pipeline stages seen", "观察到的流水线 stage 数"}},
    .even_stages_saving = {{"Saving a step with even stages", "stage 完全均衡后每步的收益"}},
    .need_peers =
        {{"Profile at least two ranks of the same pipeline stage, in the same steps.",
          "请在相同的 step 中至少采集同一流水线 stage 的两个 rank。"}},
    .need_kernels =
        {{"Capture kernels on every rank, with ProfilerActivity.NPU and profiler_level=Level1, and keep the "
          "database or kernel_details.csv.",
          "请用 ProfilerActivity.NPU 和 profiler_level=Level1 采集所有 rank 的算子，并保留数据库或 kernel_det"
          "ails.csv。"}},
    .need_like_kernels =
        {{"The ranks run too few kernels of the same shapes. Capture a step with equal batches, at "
          "profiler_level=Level1.",
          "各 rank 运行的相同 shape 的算子太少。请用 profiler_level=Level1 采集批次相同的 step。"}},
    .need_frequency =
        {{"Capture with ProfilerActivity.NPU and keep the database or trace_view.json, which hold the AI Core "
          "frequency.",
          "请用 ProfilerActivity.NPU 采集，并保留含有 AI Core 频率的数据库或 trace_view.json。"}},
    .need_links =
        {{"Capture with profiler_level=Level1, on two or more ranks that move large messages.",
          "请用 profiler_level=Level1 采集至少两个有大数据量传输的 rank。"}},
    .changes_title = {{"Since the baseline", "相对基线的变化"}},
    .group_size = {{"Ranks in a group", "通信组的 rank 数"}},
    .baseline_step = {{"Mean step of the baseline", "基线的平均 step 耗时"}},
    .step_times = {{"A step takes {0}, and took {1} in the baseline.", "每个 step 耗时 {0}，基线为 {1}。"}},
    .other_layout =
        {{"The baseline has another number of ranks or pipeline stages. Compare captures of one layout.",
          "基线的 rank 数或流水线 stage 数不同。请比较相同并行布局的采集。"}},
    .changed = {{"{0} went from {1} to {2}.", "{0}从 {1} 变为 {2}。"}},
    .changed_compute = {{"Computing on rank {0}", "rank {0} 的计算时间"}},
    .changed_idle = {{"Idle time on rank {0}", "rank {0} 的空闲时间"}},
    .changed_operator = {{"A mean rank's time in {0}", "平均每个 rank 在 {0} 上的耗时"}},
    .changed_link = {{"Time on the link {0}", "链路 {0} 的传输时间"}},
    .changed_nothing =
        {{"No rank, operator or link accounts for it; the time went to small messages or to ranks that were not "
          "profiled.",
          "没有哪个 rank、算子或链路能够解释；时间花在了小消息或未采集的 rank 上。"}},
};
// clang-format on
