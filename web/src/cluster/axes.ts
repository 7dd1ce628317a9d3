// The axes of ranks that the cluster's charts share, so that their columns line up.
import { categoryAxis, LABEL_SIZE } from "../charts/parts";
import { colour } from "../core/theme";
import { type Bin, binLabels } from "./layout";
import { say } from "./words";

export const LEFT = 64;
export const RIGHT = 12;

export function hasGroups(bins: readonly Bin[]): boolean {
  return bins.some((bin) => bin.groups[0]);
}

/** Every nth label, so that they neither touch nor crowd. */
export function labelInterval(labels: readonly string[], pixels: number): number {
  const room = 14 + 7 * Math.max(...labels.map((label) => label.length));
  return 2 ** Math.max(0, Math.ceil(Math.log2((labels.length * room) / Math.max(pixels, 1)))) - 1;
}

/** The ranks below, and above them the groups' names, each at its first column. */
export function rankAxes(bins: readonly Bin[], pixels: number) {
  const labels = binLabels(bins);
  const ranks = categoryAxis(labels);
  const below = {
    ...ranks,
    name: say("rankTitle"),
    nameLocation: "start" as const,
    nameGap: 14,
    nameMoveOverlap: false,
    nameTextStyle: { ...ranks.nameTextStyle, verticalAlign: "top" as const, padding: [8, 0, 0, 0] },
    axisLabel: { ...ranks.axisLabel, interval: labelInterval(labels, pixels) },
  };
  if (!hasGroups(bins)) return [below];

  const names = bins.map((bin) => bin.groups[0] ?? "");
  const column = pixels / bins.length;
  const room = Math.min(10 + 6.5 * Math.max(...names.map((name) => name.length)), 220);
  const starts = new Set<number>();
  let free = 0;
  names.forEach((name, place) => {
    const fits = place * column >= free && (place === 0 || place * column + room <= pixels);
    if (name === names[place - 1] || !fits) return;
    starts.add(place);
    free = place * column + room;
  });
  const interval = (place: number) => starts.has(place);
  const above = {
    ...categoryAxis(names),
    position: "top" as const,
    axisTick: { show: true, interval, length: 18, lineStyle: { color: colour("other") } },
    axisLabel: {
      interval,
      showMinLabel: true,
      align: "left" as const,
      padding: [0, 0, 0, 5 - column / 2],
      margin: 5,
      width: room,
      overflow: "truncate" as const,
      color: colour("text"),
      fontSize: LABEL_SIZE,
    },
  };
  return [below, above];
}
