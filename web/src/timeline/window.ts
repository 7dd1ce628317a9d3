// Unpacking what src/report/timeline/window.c writes. docs/timeline.md has the format.
import { type Detail, type Header, readHeader, type RowHeader, unsound } from "./header";
import { at, type Marks, marksOf } from "./marks";

const NEWLINE = 10;
const MOST_NUMBER_BYTES = 10;
/** A start, a length and a code. */
const LEAST_MARK_BYTES = 3;

export interface Row extends RowHeader {
  /** The same for the same operator, on any rank. */
  key: string;
  marks: Marks;
  /** For each mark: twice an event's place among the details, or twice a bundle's count and one. */
  codes: Uint32Array;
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

  get bytesLeft(): number {
    return this.bytes.length - this.place;
  }

  next(): number {
    const end = Math.min(this.place + MOST_NUMBER_BYTES, this.bytes.length);
    for (let value = 0, weight = 1; this.place < end; weight *= 128) {
      const byte = at(this.bytes, this.place++);
      value += (byte & 127) * weight;
      if (byte < 128) return value;
    }
    throw unsound(this.bytesLeft ? "has a number that is too long" : "is cut short");
  }
}

function readRow(header: Header["rows"][number], numbers: Numbers, { length_ns, details }: Header): Row {
  const length = header.marks;
  if (length * LEAST_MARK_BYTES > numbers.bytesLeft) throw unsound("is cut short");
  const [start, end, busy] = [new Float64Array(length), new Float64Array(length), new Float64Array(length)];
  const codes = new Uint32Array(length);
  for (let i = 0, time = 0; i < length; i++) start[i] = time += numbers.next();
  for (let i = 0; i < length; i++) {
    end[i] = at(start, i) + numbers.next();
    if (at(end, i) > length_ns) throw unsound("has a mark outside the rank's time");
  }
  for (let i = 0; i < length; i++) {
    const code = (codes[i] = numbers.next());
    const isKnown = code & 1 ? code > 3 : code / 2 < details.label.of.length;
    if (code !== codes[i] || !isKnown) throw unsound("has a mark of no known kind");
  }
  for (let i = 0; i < length; i++) busy[i] = at(codes, i) & 1 ? numbers.next() : at(end, i) - at(start, i);
  const key = JSON.stringify([header.layer, header.class, header.name, header.type]);
  return { ...header, key, marks: marksOf(start, end, busy), codes };
}

/** What it throws says what is wrong with the bytes. */
export function readWindow(bytes: Uint8Array): TimeWindow {
  const split = bytes.indexOf(NEWLINE);
  if (split < 0) throw unsound("is cut short");
  const header = readHeader(bytes.subarray(0, split));
  const numbers = new Numbers(bytes, split + 1);
  const rows = header.rows.map((row) => readRow(row, numbers, header));
  if (numbers.bytesLeft) throw unsound("goes on after its last mark");
  return { ...header, rows: new Map(rows.map((row) => [row.key, row])) };
}

/** How many events a mark stands for. */
export function eventsIn(row: Row, index: number): number {
  const code = at(row.codes, index);
  return code & 1 ? code >>> 1 : 1;
}

/** Of a mark that is one event. */
export function detailOf({ details }: TimeWindow, row: Row, index: number): Detail {
  const place = at(row.codes, index) >>> 1;
  const cell = <Value>({ values, of }: { values: Value[]; of: number[] }) => values[at(of, place)] ?? null;
  const { lane, group, label, type, shapes, stack } = details;
  return {
    lane: cell(lane),
    group: cell(group),
    label: cell(label),
    type: cell(type),
    shapes: cell(shapes),
    stack: cell(stack),
  };
}
