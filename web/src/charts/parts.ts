// The pieces of an option that all charts share.
import { blend, colour, inkOn } from "../core/theme";

export const LABEL_SIZE = 11;

export function categoryAxis(labels: readonly string[]) {
  return {
    type: "category" as const,
    data: [...labels],
    axisLine: { show: false },
    axisTick: { show: false },
    axisLabel: { color: colour("muted"), fontSize: LABEL_SIZE },
    nameTextStyle: { color: colour("muted"), fontSize: LABEL_SIZE },
  };
}

export function valueAxis(format: (value: number) => string) {
  return {
    type: "value" as const,
    splitNumber: 4,
    splitLine: { lineStyle: { color: colour("line") } },
    axisLabel: { color: colour("muted"), fontSize: LABEL_SIZE, formatter: format, hideOverlap: true },
  };
}

export function legend() {
  return {
    bottom: 0,
    icon: "roundRect",
    itemWidth: 10,
    itemHeight: 10,
    itemGap: 16,
    selectedMode: false,
    textStyle: { color: colour("text") },
  };
}

/** Margins that ECharts leaves as they are, so that charts under one another line up. */
export function grid(left: number, top: number, right: number, bottom: number) {
  return { left, top, right, bottom, outerBoundsMode: "none" as const };
}

/** From better than usual, through usual, to worse, in even steps. */
function heatStops(): string[] {
  return [
    colour("cool"),
    blend(colour("cool"), colour("neutral"), 0.5),
    colour("neutral"),
    colour("warm"),
    colour("hot"),
  ];
}

/** The legend and the colours of a heat map whose third dimension runs from -1 to 1. */
export function heatScale(better: string, worse: string) {
  return {
    type: "continuous" as const,
    dimension: 2,
    min: -1,
    max: 1,
    text: [worse, better],
    orient: "horizontal" as const,
    left: "center",
    bottom: 0,
    padding: 2,
    itemWidth: 8,
    itemHeight: 140,
    hoverLink: false,
    inRange: { color: heatStops() },
    textStyle: { color: colour("muted"), fontSize: LABEL_SIZE },
  };
}

export interface HeatCell {
  x: number;
  y: number;
  /** From -1 to 1. */
  heat: number;
  text?: string;
  isChosen?: boolean;
  isFaded?: boolean;
}

/** `cellSize` is the shorter side in pixels: small cells get no gaps. Marks have the index of their cell. */
export function heatSeries(cells: readonly HeatCell[], cellSize: number) {
  const stops = heatStops();
  const [surface, text] = [colour("surface"), colour("text")];
  const item = ({ x, y, heat, text: label, isChosen, isFaded }: HeatCell) => {
    const place = Math.min((heat + 1) * 2, 3.999);
    const fill = () => blend(stops[Math.floor(place)] ?? surface, stops[Math.floor(place) + 1] ?? surface, place % 1);
    return {
      value: [x, y, heat],
      ...(label && { label: { show: true, formatter: () => label, color: isFaded ? text : inkOn(fill()) } }),
      ...(isFaded && { itemStyle: { opacity: 0.35 } }),
      ...(isChosen && { itemStyle: { borderColor: text, borderWidth: Math.min(2, cellSize / 4) } }),
    };
  };
  return {
    type: "heatmap" as const,
    progressive: 0,
    data: cells.map(item),
    label: cellSize > 90 ? { fontSize: 14, lineHeight: 20 } : { fontSize: LABEL_SIZE },
    itemStyle: {
      borderColor: surface,
      borderWidth: cellSize > 16 ? 3 : cellSize > 6 ? 1 : 0,
      borderRadius: cellSize > 16 ? 4 : 0,
    },
    emphasis: { itemStyle: { borderColor: text, borderWidth: 1 } },
  };
}

/** Chosen cells last, so that their neighbours do not cover their outline. */
export function chosenLast<Cell extends HeatCell>(cells: Cell[]): Cell[] {
  return [...cells.filter((cell) => !cell.isChosen), ...cells.filter((cell) => cell.isChosen)];
}
