import { type Phrase, phrases, vocabulary } from "../core/i18n";
import type { Definition } from "../core/view";

export const TITLE: Phrase = ["Overview", "概览"];

export const say = phrases({
  oneRank: ["1 rank", "1 个 rank"],
  ranks: ["{0} ranks", "{0} 个 rank"],
  analyzed: ["analyzed {0}", "分析于 {0}"],
  ofStep: ["{0} of the step", "占 step 的 {0}"],
  findings: ["What holds it back", "主要问题"],
  seeAll: ["All {0} findings", "全部 {0} 项结论"],
  seeChecks: ["How near each threshold came", "各项阈值的接近程度"],
  noMatch: ["No finding is about what the filter chose.", "没有与筛选条件相关的结论。"],
  noVerdict: [
    "These results hold no diagnosis. Run msprof-cluster report on the profiles to get one.",
    "这些结果不含诊断。请对 profiling 数据运行 msprof-cluster report。",
  ],
  actions: ["Do first", "优先措施"],
  leftOut: ["Ranks left out", "未参与分析的 rank"],
  rankList: ["Ranks", "Rank"],
  count: ["How many", "数量"],
  modes: ["Of the modes", "涉及的模式"],
  reason: ["Because", "原因"],
  notes: ["Notes on the data", "数据说明"],
});

export const reason = vocabulary({ "it was not profiled": ["Not profiled", "未采集"] });

export const HELP: Definition[] = [
  {
    term: ["Mean step", "平均 step 耗时"],
    meaning: [
      "The mean over all ranks and steps that were read. So are the times beside it. The filter does not change these four figures.",
      "已读取的全部 rank 和 step 的平均值，旁边各项同理。筛选不会改变这四个指标。",
    ],
  },
  {
    term: ["Gain", "收益"],
    meaning: [
      "How much shorter a mean step would be without that fault alone, found by replaying the steps. Gains overlap, so do not add them.",
      "仅消除该故障后平均每步可缩短的时间，由重放各 step 得出。各项收益相互重叠，不可相加。",
    ],
  },
  {
    term: ["NPU-hours a day", "每天卡时"],
    meaning: [
      "The saved share of the step × 24 hours × the job's ranks.",
      "节省的 step 占比 × 24 小时 × 作业的 rank 数。",
    ],
  },
  {
    term: ["Severity", "严重程度"],
    meaning: [
      "For a slow rank, host or link: by default high from 5% of the step, and medium from 1%.",
      "对于慢卡、慢节点和慢链路：默认代价达到 step 的 5% 为高，达到 1% 为中。",
    ],
  },
];
