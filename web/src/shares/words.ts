import { type Phrase, phrases } from "../core/i18n";
import type { Definition } from "../core/view";

export const TITLE: Phrase = ["Shares", "占比"];

const TERMS = {
  device: ["Device", "Device"],
  host: ["Host", "Host"],
  class: ["Class", "类别"],
  share: ["Share", "占比"],
  mean: ["Mean", "单次平均"],
} as const;

export const say = phrases({
  ...TERMS,
  side: ["Side", "侧"],
  both: ["Both", "两者"],
  together: ["Together", "合计"],
  classes: ["Time by class", "按类别的耗时"],
  aboutAll: [
    "The operators' durations, added up over all ranks and the whole capture.",
    "全部 rank 在整个采集区间内的算子耗时之和。",
  ],
  aboutRanks: [
    "The operators' durations, added up over the filter's ranks and the whole capture.",
    "筛选的 rank 在整个采集区间内的算子耗时之和。",
  ],
  someRanks: [
    "This page holds the operators of {0} of the filter's {1} ranks, and adds up only those. The table OperatorSharesByRank in cluster_analysis.db has every rank that has events.",
    "筛选的 {1} 个 rank 中，本页只含 {0} 个的算子数据，合计也仅限于此。有事件的全部 rank 见 cluster_analysis.db 的 OperatorSharesByRank 表。",
  ],
  nothing: ["No operator passes the filter.", "没有符合筛选条件的算子。"],
  treemap: ["Operators", "算子"],
  aboutTotal: ["An operator's area is its total time.", "面积表示算子的总耗时。"],
  aboutMean: ["An operator's area is the mean time of one call.", "面积表示算子单次执行的平均耗时。"],
  size: ["Area", "面积"],
  byTotal: ["Total", "总耗时"],
  bySingle: ["Single call", "单次耗时"],
  table: ["Every operator", "全部算子"],
  longest: ["The longest operators", "耗时最长的算子"],
  operator: ["Operator", "算子"],
  rest: ["(all others)", "（其余算子）"],
  count: ["Count", "次数"],
  total: ["Total", "总耗时"],
  totalNs: ["Total (ns)", "总耗时（ns）"],
  max: ["Longest", "单次最长"],
});

export const HELP: Definition[] = [
  {
    term: TERMS.device,
    meaning: [
      "Kernels, collectives and copies, by type. Their durations are added, so work on parallel streams counts twice, and a collective's time includes its waiting.",
      "按类型汇总的 kernel、集合通信与拷贝。耗时直接相加，因此并行流上的工作会重复计入，集合通信的耗时包含等待。",
    ],
  },
  {
    term: TERMS.host,
    meaning: [
      "The framework's operators and CANN's calls. Each counts without the calls inside it, so a thread's moment is counted once.",
      "框架算子与 CANN 调用。每个调用不含其内部调用的时间，因此同一线程的每个时刻只计一次。",
    ],
  },
  {
    term: TERMS.class,
    meaning: [
      "Told from the name. Fused kernels both compute and communicate. Scheduling is launching, queueing and synchronizing. On the host, compute is the operators that launch kernels.",
      "根据名称判定。通算融合指既计算又通信的 kernel；调度指下发、排队与同步；host 侧的计算指下发 kernel 的算子。",
    ],
  },
  {
    term: TERMS.share,
    meaning: [
      "Of the total of all classes, on the chosen side and ranks.",
      "占所选侧、所选 rank 上全部类别总耗时的比例。",
    ],
  },
  { term: TERMS.mean, meaning: ["The total divided by the count.", "总耗时除以次数。"] },
];
