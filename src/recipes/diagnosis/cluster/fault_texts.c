/* The causes that diagnose names, and what to do about each. */
#include "recipes/diagnosis/cluster/texts.h"

// clang-format off
#define CAPTURE_AGAIN \
    {{"Capture again: this finding should be gone, and the step shorter by the gain.", \
      "重新采集：该结论应消失，step 耗时应缩短相应的收益。"}}

static const struct action DRAIN = {"drain", LEVEL_HIGH,
    {{"Drain {0}, and move its work to a spare.", "下线 {0}，将其任务迁移到备用设备。"}},
    CAPTURE_AGAIN,
    {{"The job restarts from its last checkpoint.", "任务需要从最近的 checkpoint 重启。"}},
    .basis = GAIN_DERIVED, .least_gain_ns = 1};
static const struct action TEST_DEVICE = {"test_device", LEVEL_MEDIUM,
    {{"Look for other processes and ECC errors on it, and run a matrix benchmark.",
      "检查其上是否有其他进程或 ECC 错误，并运行矩阵乘基准测试。"}},
    {{"The benchmark is slower there than on a healthy device.", "基准测试的结果应慢于健康设备。"}},
    {{"A benchmark needs the device to itself.", "基准测试需要独占设备。"}}};
static const struct action COOL = {"check_cooling", LEVEL_HIGH,
    {{"Check the temperature, fans and power supply of {0}; drain it if that does not help.",
      "检查 {0} 的温度、风扇和供电；若无改善则将其下线。"}},
    {{"npu-smi shows the rated frequency under load.", "带负载时 npu-smi 应显示额定频率。"}},
    {{"Work on the hardware may stop the node.", "硬件维护可能需要停机。"}},
    .basis = GAIN_DERIVED, .least_gain_ns = 1};
static const struct action SHARED_LIMIT = {"check_shared_limits", LEVEL_HIGH,
    {{"Look for what the devices share: a power cap, cooling, or another job on them.",
      "检查这些设备的共同因素：功耗上限、散热，或其上运行的其他任务。"}},
    CAPTURE_AGAIN,
    {{"None.", "无。"}},
    .basis = GAIN_DERIVED};
static const struct action REBALANCE = {"rebalance", LEVEL_HIGH,
    {{"Spread the work of {0}: rebalance or replicate hot experts, or pack batches by sequence length.",
      "分摊 {0} 的工作量：重新均衡或复制热点专家，或按序列长度打包批次。"}},
    {{"ComputeNs in DiagnoseSteps is the same across the stage.",
      "DiagnoseSteps 中同一 stage 的 ComputeNs 应一致。"}},
    {{"A stronger balancing loss or a capacity limit can change convergence.",
      "加大均衡损失或限制专家容量可能影响收敛。"}},
    .basis = GAIN_DERIVED};
static const struct action CAPTURE_KERNELS = {"capture_kernels", LEVEL_HIGH,
    {{"Capture {0} and a healthy rank again, with CPU and NPU activities at profiler_level=Level1, outside graph "
      "mode.",
      "在非图模式下，用 CPU 和 NPU 活动及 profiler_level=Level1 重新采集 {0} 和一个健康的 rank。"}},
    {{"The next diagnosis names the cause.", "下一次诊断应给出原因。"}},
    {{"Profiling slows the steps that it records.", "采集会拖慢被记录的 step。"}}};
static const struct action MEND_LINK = {"mend_link", LEVEL_HIGH,
    {{"Check the ports, cables and optical modules of {0}; drain an end if it stays slow.",
      "检查 {0} 的端口、线缆和光模块；若仍然较慢则下线其中一端。"}},
    {{"An HCCL bandwidth test between the two matches other pairs.",
      "两端之间的 HCCL 带宽测试结果应与其他链路一致。"}},
    {{"The job restarts from its last checkpoint.", "任务需要从最近的 checkpoint 重启。"}},
    .basis = GAIN_DERIVED, .least_gain_ns = 1};
static const struct action CONGESTION = {"check_congestion", LEVEL_MEDIUM,
    {{"For RDMA, read the switches' pause and drop counters, and check that HCCL_RDMA_TC and HCCL_RDMA_SL match "
      "their queues.",
      "若为 RDMA，请查看交换机的反压和丢包计数，并确认 HCCL_RDMA_TC 和 HCCL_RDMA_SL 与交换机队列一致。"}},
    {{"The counters stop rising.", "计数应不再增长。"}},
    {{"Queue settings affect other traffic.", "队列配置会影响其他流量。"}}};
static const struct action FIND_FLAPS = {"check_ports", LEVEL_HIGH,
    {{"Read the port error and link-down counters of {0}.", "查看 {0} 的端口错误和断链计数。"}},
    {{"No operator has retry set in the next capture.", "下次采集中不应再有带 retry 标记的算子。"}},
    {{"None.", "无。"}},
    .basis = GAIN_DERIVED};
static const struct action FEED = {"spread_requests", LEVEL_HIGH,
    {{"Send work to {0} too, or run fewer data-parallel replicas.", "让 {0} 也承担请求，或减少数据并行的副本数。"}},
    {{"ComputeNs in DiagnoseSteps is the same across the stage.",
      "DiagnoseSteps 中同一 stage 的 ComputeNs 应一致。"}},
    {{"Moving requests can lose prefix-cache hits.", "迁移请求可能降低前缀缓存的命中率。"}},
    .basis = GAIN_DERIVED};
static const struct action PROFILE_ALL = {"profile_all_ranks", LEVEL_HIGH,
    {{"Profile {0} too, for a few steps.", "对 {0} 也采集几个 step。"}},
    {{"The next diagnosis names the rank.", "下一次诊断应指出具体的 rank。"}},
    {{"More data to store.", "需要更多存储空间。"}}};
static const struct action MOVE_LAYERS = {"move_layers", LEVEL_HIGH,
    {{"Move layers from the stage of {0} to lighter ones; count the embedding and the loss as layers.",
      "将 {0} 所在 stage 的部分层移到较轻的 stage；把 embedding 和 loss 也当作层来计算。"}},
    {{"The stages' ComputeNs in DiagnoseSteps are closer.", "DiagnoseSteps 中各 stage 的 ComputeNs 应更接近。"}},
    {{"Earlier stages hold more activations, and checkpoints must be converted.",
      "靠前的 stage 需保存更多激活值，且 checkpoint 需要转换。"}},
    .basis = GAIN_DERIVED};
static const struct action PLAN_GC = {"plan_gc", LEVEL_HIGH,
    {{"Turn off automatic garbage collection, and call gc.collect() on all ranks in the same step.",
      "关闭自动垃圾回收，改为所有 rank 在同一 step 调用 gc.collect()。"}},
    CAPTURE_AGAIN,
    {{"Host memory grows between collections.", "两次回收之间 Host 内存会增长。"}},
    .basis = GAIN_DERIVED};
static const struct action PREFETCH = {"prefetch_data", LEVEL_HIGH,
    {{"Give the data loader of {0} more workers and prefetching, and check its storage.",
      "为 {0} 的数据加载增加 worker 和预取，并检查其存储。"}},
    CAPTURE_AGAIN,
    {{"More host CPU and memory.", "占用更多 Host CPU 和内存。"}},
    .basis = GAIN_DERIVED, .least_gain_ns = 1};
static const struct action WARM_UP = {"check_launch", LEVEL_HIGH,
    {{"Open the gap on {0} in a timeline: look for an operator being compiled, or memory being allocated or "
      "freed.",
      "在时间线中查看 {0} 的该间隙：是否在编译算子，或在申请、释放内存。"}},
    CAPTURE_AGAIN,
    {{"None.", "无。"}},
    .basis = GAIN_DERIVED, .least_gain_ns = 1};
static const struct action PIN = {"pin_cpus", LEVEL_HIGH,
    {{"Look for other load on the CPUs of {0}, and pin its threads to cores of their own.",
      "检查 {0} 的 CPU 上是否有其他负载，并将其线程绑定到独占的核。"}},
    CAPTURE_AGAIN,
    {{"Too few cores starve the data loader.", "核数太少会拖慢数据加载。"}},
    .basis = GAIN_DERIVED, .least_gain_ns = 1};
static const struct action DROP_SYNC = {"remove_synchronization", LEVEL_HIGH,
    {{"Remove the synchronisation on {0}: look for .item(), printing of tensors, or ASCEND_LAUNCH_BLOCKING.",
      "去掉 {0} 上的同步：查找 .item()、张量打印或 ASCEND_LAUNCH_BLOCKING。"}},
    CAPTURE_AGAIN,
    {{"Errors and logged values arrive later.", "报错和日志数值会延后出现。"}},
    .basis = GAIN_DERIVED, .least_gain_ns = 1};
static const struct action TRACE_PYTHON = {"trace_python", LEVEL_HIGH,
    {{"Capture {0} with CPU activity, with_stack=True and gc_detect_threshold, to see what runs in the gap: often"
      " logging, checkpoints or garbage collection.",
      "用 CPU 活动、with_stack=True 和 gc_detect_threshold 采集 {0}，查看间隙中运行的代码：常见的是日志、chec"
      "kpoint 或垃圾回收。"}},
    CAPTURE_AGAIN,
    {{"Stacks slow the steps that are recorded.", "采集调用栈会拖慢被记录的 step。"}},
    .basis = GAIN_DERIVED, .least_gain_ns = 1};
const struct action BISECT = {"bisect", LEVEL_HIGH,
    {{"Fix the other findings, then undo the changes since the baseline one at a time: code, CANN version, "
      "settings, nodes.",
      "先处理其他结论，再逐项回退基线之后的改动：代码、CANN 版本、配置、节点。"}},
    {{"The step takes as long as in the baseline.", "step 耗时应回到基线水平。"}},
    {{"Each trial is a short run of the job.", "每次尝试都需要短暂运行任务。"}},
    .basis = GAIN_DERIVED};

const struct action *const ROTATING_ACTIONS[MOST_ACTIONS] = {&SHARED_LIMIT};

const struct fault_texts FAULT_TEXTS[FAULT_KINDS] = {
    [FAULT_SLOW_KERNELS] = {"slow_compute", NULL, UNIT_TIMES,
        {{"Slow device: kernels on {0} take {1} as long as on its peers{2}.",
          "设备较慢：{0} 的算子耗时是同类 rank 的 {1}{2}。"}},
        {{"The same kernels take longer here, and no drop in frequency was recorded.",
          "相同的算子在此耗时更长，且没有记录到降频。"}},
        {&DRAIN, &TEST_DEVICE}},
    [FAULT_FREQUENCY] = {"frequency_drop", NULL, UNIT_TIMES,
        {{"Frequency drop: kernels on {0} take {1} as long as on its peers{2}.",
          "降频：{0} 的算子耗时是同类 rank 的 {1}{2}。"}},
        {{"Its cores slowed down under load, which is usually heat or a power limit.",
          "其计算核在带负载时降频，通常由过热或功耗限制引起。"}},
        {&COOL}},
    [FAULT_MORE_WORK] = {"load_imbalance", "more_work", UNIT_TIMES,
        {{"Unequal load: the work on {0} is {1} that of its peers{2}.",
          "负载不均：{0} 的工作量是同类 rank 的 {1}{2}。"}},
        {{"It runs more kernels, or on larger inputs: more tokens for its experts, or longer sequences. That is "
          "no fault of the device.",
          "它运行的算子更多或输入更大：专家分到的 token 更多，或序列更长。这不是设备故障。"}},
        {&REBALANCE}},
    [FAULT_LATE] = {"late_arrival", NULL, UNIT_TIMES,
        {{"Late at collectives: {0} takes {1} as long between them as its peers{2}.",
          "集合通信迟到：{0} 在两次通信之间的耗时是同类 rank 的 {1}{2}。"}},
        {{"The profile does not show whether the device, the load or the host is the reason.",
          "现有数据无法区分原因是设备、负载还是 Host。"}},
        {&CAPTURE_KERNELS}},
    [FAULT_HOST] = {"host_stall", NULL, UNIT_NS,
        {{"Host stall: {0} is idle for {1} longer than its peers{2}.", "Host 卡顿：{0} 比同类 rank 多空闲 {1}{2}。"}},
        {{"The device ran out of work, because its host did not launch any.",
          "Host 没有及时下发任务，导致设备空闲。"}},
        {NULL}},
    [FAULT_LINK] = {"slow_link", "bandwidth", UNIT_TIMES,
        {{"Slow link: transfers on {0} take {1} as long as on like links{2}.",
          "链路较慢：{0} 的传输耗时是同类链路的 {1}{2}。"}},
        {{"A collective lasts as long as its slowest link, so the whole group waits.",
          "集合通信的耗时取决于最慢的链路，因此整个通信域都在等待。"}},
        {&MEND_LINK, &CONGESTION}},
    [FAULT_RETRANSMITS] = {"slow_link", "retransmits", UNIT_NUMBER,
        {{"Retransmits: communication operators on {0} were executed again, up to {1} on a rank{2}.",
          "重传：{0} 的通信算子被重新执行，单个 rank 最多 {1} 次{2}。"}},
        {{"A link failed while they ran. The profile does not say which of the rank's links it was.",
          "算子运行期间有链路出错。现有数据无法指出是该 rank 的哪条链路。"}},
        {&FIND_FLAPS}},
    [FAULT_IDLE_RANK] = {"load_imbalance", "idle_ranks", UNIT_SHARE,
        {{"Unequal load: the work on {0} is only {1} of that of the busy ranks{2}.",
          "负载不均：{0} 的工作量仅为繁忙 rank 的 {1}{2}。"}},
        {{"They run tiny or dummy batches to keep in step. The busy ranks are not faulty.",
          "它们只运行很小的批次或空批次以保持同步。繁忙的 rank 没有故障。"}},
        {&FEED}},
    [FAULT_ABSENT] = {"absent_rank", NULL, UNIT_NS,
        {{"The culprit was not profiled: every rank here waits {1} a step for one of {0}.",
          "慢 rank 未被采集：已采集的 rank 每步都要等待 {1}，被等待者在 {0} 之中。"}},
        {{"Even the last of the profiled ranks to arrive had to wait, so a later one is among the others. "
          "Starting the profiler can itself delay a rank, so capture more than one step.",
          "已采集的 rank 中最后到达者也在等待，说明其余 rank 中有更晚的。启动采集本身也可能拖慢某个 rank，因此"
          "请采集多个 step。"}},
        {&PROFILE_ALL}},
    [FAULT_STAGES] = {"load_imbalance", "pipeline_stages", UNIT_TIMES,
        {{"Unequal pipeline stages: that of {0} computes for {1} the mean{2}.",
          "流水线 stage 不均衡：{0} 所在 stage 的计算时间是均值的 {1}{2}。"}},
        {{"The heaviest stage sets the pace, and the others wait for it. That is the layout, and no fault of a "
          "device.",
          "最重的 stage 决定了节奏，其他 stage 都在等待。这源于并行布局，不是设备故障。"}},
        {&MOVE_LAYERS}},
};

const struct stall_texts STALL_TEXTS[STALLS] = {
    [STALL_GC] = {"gc", "GC_RECORD",
        {{"Python was collecting garbage.", "Python 正在进行垃圾回收。"}},
        {&PLAN_GC}},
    [STALL_DATA] = {"data_loading", "PYTORCH_API.name, MSTX_EVENTS.message",
        {{"It was waiting for the data loader.", "它在等待数据加载。"}},
        {&PREFETCH}},
    [STALL_LAUNCH] = {"launch", "CANN_API",
        {{"It was inside a CANN call.", "它停留在某个 CANN 调用中。"}},
        {&WARM_UP}},
    [STALL_QUEUE] = {"task_queue", "Enqueue and Dequeue in PYTORCH_API",
        {{"Operators were waiting in the task queue, whose thread did not run.",
          "算子在任务队列中等待，而下发线程没有运行。"}},
        {&PIN}},
    [STALL_SYNC] = {"synchronization", "CANN_API.name",
        {{"It was inside a synchronisation.", "它停留在同步调用中。"}},
        {&DROP_SYNC}},
    [STALL_PYTHON] = {"python", "PYTORCH_API, CANN_API",
        {{"Python issued no operator in that time.", "这段时间内 Python 没有发起任何算子。"}},
        {&TRACE_PYTHON}},
    [STALL_GAPS] = {"launch_gaps", "TASK.startNs, endNs",
        {{"The time is in many short gaps, so the host is slow throughout.",
          "时间分散在许多短间隙中，说明 Host 一直较慢。"}},
        {&PIN}},
    [STALL_UNKNOWN] = {NULL, "TASK.startNs, endNs",
        {{"The profile has no record of what the host was doing.", "现有数据没有记录 Host 当时在做什么。"}},
        {&TRACE_PYTHON}},
};
// clang-format on
