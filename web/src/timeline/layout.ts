// Where everything lies on the canvas, in CSS pixels: the ruler, the steps and the lanes stay; the rows scroll.
import { type Lane, LANES, sectionOf, SECTIONS } from "./lanes";
import type { Line } from "./lines";

export const RULER = 24;
export const STEPS = 20;
export const HEADING = 26;
const LANE = 16;
const RANK_GAP = 8;

export interface Band {
  top: number;
  height: number;
}

export interface LaneBand extends Band {
  lane: Lane;
  /** 0 for the chosen rank, and 1 for the one beside it. */
  slot: number;
}

/** Its top counts from that of the list. */
export interface LineBand extends Band {
  line: Line;
}

export interface Layout {
  lanes: LaneBand[];
  headings: (Band & { section: (typeof SECTIONS)[number]; count: number })[];
  lines: LineBand[];
  listTop: number;
  listHeight: number;
}

export function layOut(lines: readonly Line[], rankCount: number): Layout {
  const layout: Layout = { lanes: [], headings: [], lines: [], listTop: RULER + STEPS + RANK_GAP / 2, listHeight: 0 };
  for (let slot = 0; slot < rankCount; slot++) {
    layout.lanes.push(...LANES.map((lane, i) => ({ lane, slot, top: layout.listTop + i * LANE, height: LANE })));
    layout.listTop += LANES.length * LANE + (slot + 1 < rankCount ? RANK_GAP : RANK_GAP / 2);
  }
  const height = rankCount > 1 ? 32 : 22;
  for (const section of SECTIONS) {
    const own = lines.filter((line) => sectionOf(line.model) === section);
    if (!own.length) continue;
    layout.headings.push({ section, count: own.length, top: layout.listHeight, height: HEADING });
    layout.lines.push(...own.map((line, i) => ({ line, top: layout.listHeight + HEADING + i * height, height })));
    layout.listHeight += HEADING + own.length * height;
  }
  return layout;
}

/** One rank's bar in a line. */
export function barOf({ top, height, line }: LineBand, slot: number): Band {
  const each = (height - 4) / line.rows.length;
  return { top: top + 3 + slot * each, height: each - 2 };
}

export function holds({ top, height }: Band, y: number): boolean {
  return top <= y && y < top + height;
}
