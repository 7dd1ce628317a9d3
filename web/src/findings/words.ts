// How the parts of a finding read, wherever they are shown.
import { duration, percent, plainNumber, quantity } from "../core/format";
import { phrases, vocabulary } from "../core/i18n";
import { badge } from "../widgets/controls";
import type { Action, Finding, Measured, Verdict } from "./data";

export const word = vocabulary({
  high: ["High", "高"],
  medium: ["Medium", "中"],
  low: ["Low", "低"],
  crossed: ["Crossed", "超出"],
  within: ["Within", "未超出"],
  unknown: ["Cannot tell", "无法判断"],
  derived: ["derived from this data", "由本数据推算"],
  rule_of_thumb: ["rule of thumb", "经验值"],
  all: ["Whole window", "整个窗口"],
  prefill: ["Prefill", "Prefill"],
  decode: ["Decode", "Decode"],
  diagnose: ["Slow ranks, hosts and links", "慢卡、慢节点与慢链路"],
  bottleneck: ["Bottlenecks", "瓶颈"],
  bubble: ["The PyPTO kernel", "PyPTO 算子"],
});

const say = phrases({
  aStep: ["{0} a step", "每步 {0}"],
  range: ["{0} to {1}", "{0} 至 {1}"],
  hours: ["{0} NPU-hours a day", "每天 {0} 卡时"],
  nothingCrossed: ["Nothing crosses a threshold.", "没有任何指标超出阈值。"],
  nothingCostly: ["What crosses a threshold does not cost enough to act on.", "超出阈值的指标代价很小，无需处理。"],
  nothingChecked: ["The data cannot tell.", "现有数据无法判断。"],
});

export function levelBadge(level: string): HTMLElement {
  return badge(level, word(level));
}

export function findingGain({ SavingNs, SavingShare, NpuHoursPerDay }: Finding): string {
  return [
    SavingNs !== null && say("aStep", duration(SavingNs)),
    SavingShare !== null && percent(SavingShare),
    NpuHoursPerDay !== null && say("hours", plainNumber(NpuHoursPerDay)),
  ]
    .filter(Boolean)
    .join(" · ");
}

export function gainRange(least: number, most: number): string {
  return least === most ? duration(most) : say("range", duration(least), duration(most));
}

/** "" if it has none. */
export function actionGain({ LeastGainNs, MostGainNs, GainBasis }: Action, mode: string): string {
  if (LeastGainNs === null || MostGainNs === null) return "";
  const range = gainRange(LeastGainNs, MostGainNs);
  return `${mode === "bubble" ? range : say("aStep", range)} · ${word(GainBasis ?? "")}`;
}

export function thresholdOf({ Threshold, CrossedWhen, Unit }: Measured): string {
  return Threshold === null ? "" : `${CrossedWhen === "below" ? "<" : ">"} ${quantity(Threshold, Unit)}`;
}

/** Why a verdict has no finding. */
export function allClear({ checks }: Verdict): string {
  const has = (status: string) => checks.some((check) => check.Status === status);
  return say(has("crossed") ? "nothingCostly" : has("within") ? "nothingCrossed" : "nothingChecked");
}
