// The lanes that sum a rank up: when its host, its device and its communication were busy, by class.
import type { OpClass } from "../core/classes";
import { type Marks, union } from "./marks";
import type { Row, TimeWindow } from "./window";

export const LANES = ["host", "device", "communication"] as const;
export type Lane = (typeof LANES)[number];

/** Later classes are painted over earlier ones. */
const PAINT_ORDER: readonly OpClass[] = ["other", "scheduling", "copy", "compute", "fused", "communication"];

export function isOnHost({ layer }: Row): boolean {
  return layer !== "task" && layer !== "collective" && layer !== "transfer";
}

export const SECTIONS = ["device", "host", "range"] as const;

/** Marks and Python's functions last longest and say least, so they are listed apart. */
export function sectionOf(row: Row): (typeof SECTIONS)[number] {
  if (row.layer === "mark" || row.layer === "python" || row.name === "MSTX") return "range";
  return isOnHost(row) ? "host" : "device";
}

/** Ranges that only lie around the work, and tasks that only wait, are in no lane: they would hide the gaps. */
export function laneOf(row: Row): Lane | undefined {
  if (isOnHost(row)) return row.layer === "framework" || row.layer === "cann" ? "host" : undefined;
  if (row.layer === "transfer" || row.class === "scheduling" || row.class === "other") return undefined;
  return row.class === "communication" ? "communication" : "device";
}

type Coats = Record<Lane, [OpClass, Marks][]>;
const known = new WeakMap<TimeWindow, Coats>();

export function coatsOf(window: TimeWindow): Coats {
  const coat = (lane: Lane) =>
    PAINT_ORDER.flatMap((opClass): [OpClass, Marks][] => {
      const rows = [...window.rows.values()].filter((row) => row.class === opClass && laneOf(row) === lane);
      return rows.length ? [[opClass, union(rows.map((row) => row.marks))]] : [];
    });
  const coats = known.get(window) ?? {
    host: coat("host"),
    device: coat("device"),
    communication: coat("communication"),
  };
  known.set(window, coats);
  return coats;
}

/** An empty lane is idle only if the profile has events of its kind at all. */
export function isRecorded(window: TimeWindow, lane: Lane): boolean {
  return coatsOf(window)[lane].length > 0;
}
