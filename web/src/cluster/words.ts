import { type Phrase, phrases } from "../core/i18n";
import type { Definition } from "../core/view";

export const TITLE: Phrase = ["Cluster", "集群"];

const TERMS = {
  own: ["Own time", "自身耗时"],
  compute: ["Compute", "计算"],
  exposed: ["Exposed communication", "未掩盖的通信"],
  idle: ["Idle", "空闲"],
  stepTime: ["Step time", "Step 耗时"],
  excess: ["Over its peers", "超出同级"],
  speed: ["Against like links", "相对同类链路"],
  waits: ["Who waited for whom", "谁在等谁"],
} as const;

export const say = phrases({
  ...TERMS,
  arrange: ["Arrange by", "排列方式"],
  byRank: ["Rank", "Rank"],
  byHost: ["Host", "节点"],
  byTp: ["TP", "TP"],
  byPp: ["PP", "PP"],
  byDp: ["DP", "DP"],
  group: ["Only", "只看"],
  all: ["All", "全部"],
  metric: ["Metric", "指标"],
  rank: ["Rank {0}", "Rank {0}"],
  ranks: ["Ranks {0}", "Rank {0}"],
  fromRanks: ["{0} ranks from {1}", "自 {1} 起 {0} 个 rank"],
  others: ["Others", "其他"],
  rankTitle: ["Rank", "Rank"],
  filterBy: ["Filter by rank {0}", "按 rank {0} 筛选"],
  device: ["device {0}", "device {0}"],
  deviceTitle: ["Device", "Device"],
  stage: ["Stage", "Stage"],
  step: ["Step {0}", "Step {0}"],
  stepTitle: ["Step", "Step"],
  wholeCapture: ["Whole capture", "整个采集区间"],
  noRanks: ["None of the filter's ranks was diagnosed.", "筛选的 rank 均未参与诊断。"],
  binned: [
    "A column is the worst of up to {0} ranks; click it to open them.",
    "每列为至多 {0} 个 rank 中最差的一个，点击可展开。",
  ],
  binnedSteps: ["A row is the worst of several steps.", "每行为多个 step 中最差的一个。"],
  worstOf: ["The worst of", "所在范围"],

  glance: ["Every rank", "全部 rank"],
  aboutGlance: [
    "Compute plus idle time in a mean step, over the stage's median.",
    "平均每步的计算与空闲时间，超出所在流水线 stage 中位数的部分。",
  ],
  tiled: ["A tile is the worst of {0} ranks.", "每格为 {0} 个 rank 中最差的一个。"],
  outlined: ["A finding names the outlined ranks.", "带边框的 rank 出现在结论中。"],
  blamed: ["Others waited for it", "其他 rank 等它"],

  heat: ["Rank by step", "Rank × step 热力图"],
  aboutHeat: [
    "Coloured by how far a rank lies over the median of its pipeline stage.",
    "颜色表示该 rank 超出所在流水线 stage 中位数的程度。",
  ],
  aboutStepHeat: [
    "Coloured by how far a step lies over the median step.",
    "颜色表示该 step 超出 step 耗时中位数的程度。",
  ],
  someSteps: [
    "This page holds {0} of the {1} steps, first those that a finding names. The means below are of all.",
    "本页含 {1} 个 step 中的 {0} 个，优先保留结论涉及的 step。下方的平均值按全部 step 计算。",
  ],

  times: ["Where each rank's time goes", "各 rank 的时间构成"],
  aboutTimes: ["In a mean step.", "平均每步。"],
  aboutStepTimes: ["In step {0}.", "Step {0}。"],

  links: ["Link bandwidth", "链路带宽"],
  aboutLinks: [
    "GB/s over the whole capture, coloured against like links. A dot moved too little to compare.",
    "整个采集区间的带宽（GB/s），颜色表示与同类链路的对比。圆点表示传输量太小，不作比较。",
  ],
  binnedLinks: ["A cell is the slowest of its links.", "每格为其中最慢的链路。"],
  noLinks: [
    "No link between two known ranks was recorded. That needs profiler_level=Level1 or higher.",
    "没有记录到两个已知 rank 之间的链路。采集时需要 profiler_level=Level1 或更高。",
  ],
  noLinksHere: ["The filter's ranks have no recorded link.", "筛选的 rank 没有链路记录。"],
  someLinks: ["This page holds the slowest {0} of {1} links.", "本页含 {1} 条链路中最慢的 {0} 条。"],
  link: ["Rank {0} → rank {1}", "Rank {0} → rank {1}"],
  from: ["From", "源"],
  to: ["To", "目的"],
  fromRank: ["From rank", "源 rank"],
  toRank: ["To rank", "目的 rank"],
  transport: ["Transport", "传输方式"],
  bandwidth: ["Bandwidth", "带宽"],
  moved: ["Moved", "传输量"],

  aboutWaits: [
    "From the ranks that waited, on the left, to those that the waiting leads back to. Warm ones have a finding.",
    "左侧为等待的 rank，右侧为等待最终归因到的 rank；暖色表示出现在结论中。",
  ],
  noWaits: ["No waiting leads from or to these ranks.", "没有与这些 rank 相关的等待。"],
  waitedFor: ["Waited for", "等待对象"],
  waited: ["Waiting in a mean step", "平均每步等待"],
  ofWaiting: ["Of the waiting shown", "占图中等待的比例"],
});

export const HELP: Definition[] = [
  {
    term: TERMS.compute,
    meaning: [
      "The time in which a kernel runs, fused ones too. Kernels that overlap count once.",
      "有 kernel（含通算融合算子）在执行的时间，重叠部分只计一次。",
    ],
  },
  {
    term: TERMS.exposed,
    meaning: [
      "The time in which a collective runs and no kernel does. It includes waiting for other ranks, so the slow rank has the least.",
      "有集合通信而没有 kernel 在执行的时间。其中包含等待其他 rank 的时间，因此慢卡的这一项反而最少。",
    ],
  },
  {
    term: TERMS.idle,
    meaning: [
      "The time in which the device runs neither, between the step's first and last operator.",
      "step 的首尾算子之间，device 既不计算也不通信的时间。",
    ],
  },
  {
    term: TERMS.own,
    meaning: [
      "Compute plus idle: what a rank takes without waiting for the others. A slow device and a stalled host both raise it.",
      "计算加空闲，即不含等待其他 rank 的耗时。慢卡和 host 卡顿都会使其增大。",
    ],
  },
  {
    term: TERMS.stepTime,
    meaning: [
      "The length of the profiler's step. The ranks wait for each other, so it is much the same on all.",
      "profiler 记录的 step 时长。各 rank 相互等待，因此大致相同。",
    ],
  },
  {
    term: TERMS.excess,
    meaning: [
      "A rank's time less the median of its pipeline stage, taking the lower of two middle values. The colour is full at the greatest difference in the job, or at 5% of a step if that is more.",
      "该 rank 的耗时减去所在流水线 stage 的中位数（偶数个时取较小的中间值）。颜色在全作业的最大差值处饱和，但不小于 step 的 5%。",
    ],
  },
  {
    term: TERMS.speed,
    meaning: [
      "A link's bytes over its transfer time, divided by the median of the links with the same transport that moved about as much. A link that moved under 1 MiB is not compared.",
      "链路的传输量除以传输时间，再除以传输方式相同、传输量相近的链路的中位数。传输量不足 1 MiB 的链路不参与比较。",
    ],
  },
  {
    term: TERMS.waits,
    meaning: [
      "In a collective, the shortest duration is the transfer and the rest is waiting. The last rank to arrive takes the blame, except for the time that it had itself waited, which passes on to the rank behind that.",
      "一次集合通信中，最短的耗时视为传输，其余为等待。等待归因于最后到达的 rank；若它自己也等过别人，这部分继续向上追溯。",
    ],
  },
];
