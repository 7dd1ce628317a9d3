// All that the canvas shows, and finding what lies at a place in it.
import type { OpClass } from "../core/classes";
import { laneOf } from "./lanes";
import { holds, type Layout, type LineBand } from "./layout";
import type { Order } from "./lines";
import { at, markAt, type Span } from "./marks";
import type { RankTimeline } from "./rank";
import { lengthOf } from "./viewport";
import type { Row, TimeWindow } from "./window";

export interface Scene {
  ranks: readonly RankTimeline[];
  layout: Layout;
  order: Order;
  classes: readonly OpClass[];
  /** Times are on the common clock. The ruler counts from the extent's start. */
  extent: Span;
  view: Span;
  evidence?: Span;
  cursor?: number;
  /** The row that the keys act on, and the mark whose card shows. */
  focus?: { band: LineBand; slot: number };
  hit?: Hit;
  width: number;
  height: number;
  scroll: number;
}

/** One mark of one rank. */
export interface Hit extends Span {
  slot: number;
  window: TimeWindow;
  row: Row;
  index: number;
}

const SLACK_PIXELS = 3;

/** The names stand left of this. */
export function gutterOf({ width }: Scene): number {
  return Math.round(Math.min(Math.max(width * 0.27, 170), 360, width / 2));
}

export function nsPerPixel(scene: Scene): number {
  return lengthOf(scene.view) / (scene.width - gutterOf(scene));
}

export function timeAt(scene: Scene, x: number): number {
  return scene.view.start + (x - gutterOf(scene)) * nsPerPixel(scene);
}

export function xOf(scene: Scene, time: number): number {
  return gutterOf(scene) + (time - scene.view.start) / nsPerPixel(scene);
}

/** The rank's best window for the view, and what puts its times on the common clock. */
export function sourceOf(scene: Scene, slot: number): { window: TimeWindow; shift: number } {
  const rank = scene.ranks[slot] as RankTimeline;
  const window = rank.windowFor(scene.view);
  return { window, shift: rank.shiftOf(window) };
}

export function hitOf(scene: Scene, slot: number, row: Row, index: number): Hit | undefined {
  if (index < 0 || index >= row.marks.length) return undefined;
  const { window, shift } = sourceOf(scene, slot);
  return { slot, window, row, index, start: at(row.marks.start, index) + shift, end: at(row.marks.end, index) + shift };
}

/** Of the rows that `isWanted`, the mark at that time; of several, the nearest and then the shortest. */
export function hitAmong(scene: Scene, slot: number, isWanted: (row: Row) => boolean, time: number, slack: number) {
  const { window, shift } = sourceOf(scene, slot);
  const distance = (hit: Hit) => Math.max(hit.start - time, time - hit.end, 0);
  return [...window.rows.values()]
    .filter(isWanted)
    .flatMap((row) => hitOf(scene, slot, row, markAt(row.marks, time - shift, slack)) ?? [])
    .sort((a, b) => distance(a) - distance(b) || lengthOf(a) - lengthOf(b))[0];
}

export function focusAt({ layout, scroll, ranks }: Scene, y: number): Scene["focus"] {
  const inList = y - layout.listTop + scroll;
  const band = y < layout.listTop ? undefined : layout.lines.find((line) => holds(line, inList));
  return band && { band, slot: Math.floor(((inList - band.top) / band.height) * ranks.length) };
}

export function hitAt(scene: Scene, x: number, y: number): Hit | undefined {
  if (x < gutterOf(scene)) return undefined;
  const [time, slack] = [timeAt(scene, x), SLACK_PIXELS * nsPerPixel(scene)];
  const lane = scene.layout.lanes.find((band) => holds(band, y));
  const isInLane = (row: Row) => laneOf(row) === lane?.lane && scene.classes.includes(row.class);
  if (lane) return hitAmong(scene, lane.slot, isInLane, time, slack);
  const focus = focusAt(scene, y);
  return focus && hitAmong(scene, focus.slot, (row) => row.key === focus.band.line.model.key, time, slack);
}
