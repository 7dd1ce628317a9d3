import { type Phrase, phrases } from "../core/i18n";
import type { Definition } from "../core/view";

export const TITLE: Phrase = ["Actions", "措施"];

const TERMS = {
  scores: ["Scores by phase", "各阶段得分"],
  evidence: ["Evidence", "证据"],
  totals: ["Expected gain", "预期收益"],
  phase: ["Phase", "阶段"],
} as const;

export const say = phrases({
  ...TERMS,
  everyPhase: ["All", "全部"],
  list: ["Findings", "结论"],
  noMatch: ["No finding is about what the filter chose.", "没有与筛选条件相关的结论。"],
  more: [
    "{0} more findings are in the page, and in cluster_analysis.db.",
    "另有 {0} 项结论，见网页版或 cluster_analysis.db。",
  ],
  where: ["Where", "位置"],
  cause: ["Cause", "根因"],
  actions: ["Actions", "措施"],
  ranks: ["Ranks", "Rank"],
  hosts: ["Hosts", "节点"],
  steps: ["Steps", "Step"],
  run: ["Run", "运行"],
  everyStep: ["All", "全部"],
  wholeJob: ["The whole job", "整个作业"],
  andMore: ["{0} and {1} more", "{0} 等另外 {1} 个"],
  inCluster: ["Show in the cluster", "在集群视图中查看"],
  inTimeline: ["Show in the timeline", "在时间线中查看"],
  threshold: ["threshold {0}", "阈值 {0}"],
  verify: ["To verify", "验证"],
  risk: ["Risk", "风险"],
  aboutScores: [
    "The highest on any of the chosen ranks. A score is the strength of the evidence, not a share of the time.",
    "所选 rank 中的最高值。得分表示证据强度，而非时间占比。",
  ],
  Host: ["Host scheduling", "Host 调度"],
  Compute: ["NPU compute", "NPU 计算"],
  Communication: ["Communication", "通信"],
  Copies: ["Copies", "数据拷贝"],
  aStep: ["A step", "每步"],
  ofStep: ["Of the step", "占 step 比例"],
  hours: ["NPU-hours a day", "每天卡时"],
  conservative: ["{0}, conservative", "{0}，保守估计"],
  optimistic: ["{0}, optimistic", "{0}，乐观估计"],
  bestAction: ["The best action, at most", "最佳单项措施，至多"],
  noGain: ["The profile cannot tell what this would gain.", "无法根据现有数据估算收益。"],
  checks: ["How near each threshold came", "各项阈值的接近程度"],
  aboutChecks: ["The worst case in the whole job.", "整个作业中的最差情况。"],
  check: ["Check", "检查项"],
  worst: ["Worst", "最差值"],
  thresholdTitle: ["Threshold", "阈值"],
  status: ["Result", "结果"],
  note: ["Where, or what to capture", "位置，或需补采的数据"],
});

export const HELP: Definition[] = [
  {
    term: TERMS.scores,
    meaning: [
      "From 0 to 100, for each of four bottlenecks. A score is 0 unless its gates are crossed, and by default over 40 is a bottleneck.",
      "四类瓶颈各自的得分，范围 0 到 100。未达到门槛时为 0，默认超过 40 即视为瓶颈。",
    ],
  },
  {
    term: TERMS.phase,
    meaning: [
      "Prefill or decode, in a profile of inference where they can be told apart.",
      "推理数据中可区分出的 prefill 或 decode 阶段。",
    ],
  },
  {
    term: TERMS.evidence,
    meaning: [
      "A measurement, with its formula and the fields that it comes from. The bar is the value and the tick is the threshold.",
      "一项测量值，附公式和来源字段。横条为数值，竖线为阈值。",
    ],
  },
  {
    term: ["Gain range", "收益区间"],
    meaning: [
      "Solid up to the least that an action should gain, and pale up to the most. A derived gain follows from a measured time; a rule of thumb also guesses how much of that time the action touches.",
      "深色部分为措施收益的下限，浅色部分延伸到上限。“由本数据推算”来自实测时间；“经验值”还需估计该措施能影响其中多少。",
    ],
  },
  {
    term: TERMS.totals,
    meaning: [
      "For a fault, the replayed saving without it. For a phase's bottlenecks, the conservative total is the lower bound of the best action; in the optimistic one each action works on what the others leave.",
      "对故障而言，是消除该故障后重放得到的节省。对某阶段的瓶颈而言，保守估计取最佳单项措施的下限，乐观估计让每项措施作用于其余措施剩下的时间。",
    ],
  },
];
