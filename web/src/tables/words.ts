import { type Phrase, phrases } from "../core/i18n";
import type { Definition } from "../core/view";

export const TITLE: Phrase = ["Tables", "数据表"];

export const say = phrases({
  list: ["The tables, by mode", "按模式分组的数据表"],
  others: ["Others", "其他"],
  cut: [
    "This page holds the first {0} of {1} rows, and sorts and searches only those. cluster_analysis.db has them all.",
    "本页只含 {1} 行中的前 {0} 行，排序和搜索也仅限于此。完整数据见 cluster_analysis.db。",
  ],
});

export const HELP: Definition[] = [
  {
    term: ["Units", "单位"],
    meaning: [
      "Cells are as in cluster_analysis.db. A column whose name ends in Ns is in nanoseconds, and in Us, microseconds.",
      "单元格与 cluster_analysis.db 一致。列名以 Ns 结尾的单位为纳秒，以 Us 结尾的为微秒。",
    ],
  },
];
