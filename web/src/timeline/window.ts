// Unpacking what src/report/timeline/window.c writes. docs/timeline.md has the format.
import type { OpClass } from "../core/classes";
import { at, type Marks, marksOf } from "./marks";

const VERSION = 1;
const NEWLINE = 10;

export type Layer = "mark" | "python" | "framework" | "cann" | "task" | "collective" | "transfer";

/** An operator. Its figures are those of all its events, whatever the window and the thinning. */
interface RowHeader {
  layer: Layer;
  class: OpClass;
  /** null for the operators that have no row of their own. */
  name: string | null;
  type: string | null;
  count: number;
  total_ns: number;
  p95_ns: number;
  longest_ns: number;
}

export interface Row extends RowHeader {
  /** The same for the same operator, on any rank. */
  key: string;
  marks: Marks;
  /** For each mark: twice an event's place among the details, or twice a bundle's count and one. */
  codes: Uint32Array;
}

export interface Detail {
  lane: number | null;
  group: string | null;
  label: string | null;
  type: string | null;
  shapes: string | null;
  stack: string | null;
}

interface Header {
  version: number;
  origin_ns: string;
  length_ns: number;
  /** It has every event that touches this stretch. */
  start_ns: number;
  end_ns: number;
  /** Shorter events may be in bundles, on the device and on the host. 0 if none is. */
  cell_ns: number;
  host_cell_ns: number;
  events: number;
  marks: number;
  notes: string[];
  steps: { step: number; start_ns: number; end_ns: number }[];
  rows: (RowHeader & { marks: number })[];
  details: { [Name in keyof Detail]: { values: Detail[Name][]; of: number[] } };
}

/** Its times count from `origin_ns`. */
export interface TimeWindow extends Omit<Header, "rows"> {
  rows: Map<string, Row>;
}

class Numbers {
  constructor(
    private readonly bytes: Uint8Array,
    private place: number,
  ) {}

  next(): number {
    for (let value = 0, weight = 1; this.place < this.bytes.length; weight *= 128) {
      const byte = at(this.bytes, this.place++);
      value += (byte & 127) * weight;
      if (byte < 128) return value;
    }
    throw new Error("the timeline's data is cut short");
  }
}

function readRow(header: Header["rows"][number], numbers: Numbers): Row {
  const length = header.marks;
  const [start, end, busy] = [new Float64Array(length), new Float64Array(length), new Float64Array(length)];
  const codes = new Uint32Array(length);
  for (let i = 0, time = 0; i < length; i++) start[i] = time += numbers.next();
  for (let i = 0; i < length; i++) end[i] = at(start, i) + numbers.next();
  for (let i = 0; i < length; i++) codes[i] = numbers.next();
  for (let i = 0; i < length; i++) busy[i] = at(codes, i) & 1 ? numbers.next() : at(end, i) - at(start, i);
  const key = JSON.stringify([header.layer, header.class, header.name, header.type]);
  return { ...header, key, marks: marksOf(start, end, busy), codes };
}

export function readWindow(bytes: Uint8Array): TimeWindow {
  const split = bytes.indexOf(NEWLINE);
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(0, split))) as Header;
  if (header.version !== VERSION) throw new Error(`the timeline's data has version ${header.version}`);
  const numbers = new Numbers(bytes, split + 1);
  return { ...header, rows: new Map(header.rows.map((row) => readRow(row, numbers)).map((row) => [row.key, row])) };
}

/** How many events a mark stands for. */
export function eventsIn(row: Row, index: number): number {
  const code = at(row.codes, index);
  return code & 1 ? code >>> 1 : 1;
}

/** Of a mark that is one event. */
export function detailOf({ details }: TimeWindow, row: Row, index: number): Detail {
  const place = at(row.codes, index) >>> 1;
  const entries = Object.entries(details).map(([name, { values, of }]) => [name, values[at(of, place)] ?? null]);
  return Object.fromEntries(entries) as Detail;
}
