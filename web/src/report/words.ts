import { phrases } from "../core/i18n";

export const say = phrases({
  report: ["Performance report", "性能分析报告"],
  views: ["Views", "视图"],
  skip: ["Skip to the content", "跳到正文"],
  help: ["Help", "帮助"],
  print: ["Print", "打印"],
  close: ["Close", "关闭"],
  filter: ["Filter", "筛选"],
  clear: ["Clear (Esc)", "清除（Esc）"],
  remove: ["Remove the filter {0}", "移除筛选条件 {0}"],
  unused: ["It does not apply to this view.", "该条件不适用于当前视图。"],
  rank: ["Rank {0}", "Rank {0}"],
  ranks: ["Ranks {0}", "Rank {0}"],
  step: ["Step {0}", "Step {0}"],
  phase: ["Phase: {0}", "阶段：{0}"],
  classes: ["Class: {0}", "类别：{0}"],
  noClass: ["none", "无"],
  operator: ["Operator: {0}", "算子：{0}"],
  moment: ["Evidence: {0} of rank {1}", "证据：rank {1} 上的 {0}"],
  keys: ["Filter and keys", "筛选与按键"],
  aboutFilter: [
    "Click a rank, a step, a class or an operator to filter every view by it. Each part of the filter is a chip under the tabs; click a chip to remove it.",
    "点击 rank、step、类别或算子，即可按其筛选所有视图。每个筛选条件显示为标签页下方的一个标签，点击即可移除。",
  ],
  aboutKeys: [
    "Esc clears the filter, and ? opens this help. Tab reaches every control, and each chart has its numbers in a table.",
    "Esc 清除筛选，? 打开本帮助。所有控件都可用 Tab 键到达，每张图表的数据都有对应的表格。",
  ],
});
