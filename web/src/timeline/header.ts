// The line of JSON that a window starts with, checked so that what draws it can trust every field.
import { OP_CLASSES, type OpClass } from "../core/classes";

const VERSION = 1;
const LAYERS = ["mark", "python", "framework", "cann", "task", "collective", "transfer"] as const;

export type Layer = (typeof LAYERS)[number];

/** An operator. Its figures are those of all its events, whatever the window and the thinning. */
export interface RowHeader {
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

export interface Detail {
  lane: number | null;
  group: string | null;
  label: string | null;
  type: string | null;
  shapes: string | null;
  stack: string | null;
}

export interface Header {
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

export function unsound(what: string): Error {
  return new Error(`the timeline's data ${what}`);
}

type Test = (value: unknown) => boolean;

const isText: Test = (value) => typeof value === "string";
const isAmount: Test = (value) => Number.isFinite(value) && (value as number) >= 0;
const isCount: Test = (value) => Number.isInteger(value) && isAmount(value);
const orNull =
  (test: Test): Test =>
  (value) =>
    value === null || test(value);
const oneOf =
  (choices: readonly unknown[]): Test =>
  (value) =>
    choices.includes(value);
const listOf =
  (test: Test): Test =>
  (value) =>
    Array.isArray(value) && value.every(test);

function misfit(value: unknown, fields: Record<string, Test>): string | undefined {
  return Object.entries(fields).find(([key, test]) => !test((value as Record<string, unknown> | null)?.[key]))?.[0];
}

const objectOf =
  (fields: Record<string, Test>): Test =>
  (value) =>
    misfit(value, fields) === undefined;

function columnOf(test: Test): Test {
  return (value) => {
    const length = (value as { values?: unknown[] } | null)?.values?.length ?? 0;
    const isPlace: Test = (place) => isCount(place) && (place as number) < length;
    return objectOf({ values: listOf(orNull(test)), of: listOf(isPlace) })(value);
  };
}

const ROW: Record<keyof Header["rows"][number], Test> = {
  layer: oneOf(LAYERS),
  class: oneOf(OP_CLASSES),
  name: orNull(isText),
  type: orNull(isText),
  count: isCount,
  total_ns: isAmount,
  p95_ns: isCount,
  longest_ns: isCount,
  marks: isCount,
};

const DETAILS: Record<keyof Detail, Test> = {
  lane: columnOf(Number.isInteger),
  group: columnOf(isText),
  label: columnOf(isText),
  type: columnOf(isText),
  shapes: columnOf(isText),
  stack: columnOf(isText),
};

const HEADER: Record<keyof Header, Test> = {
  version: oneOf([VERSION]),
  origin_ns: (value) => isText(value) && /^-?\d{1,19}$/.test(value as string),
  length_ns: isCount,
  start_ns: isCount,
  end_ns: isCount,
  cell_ns: isCount,
  host_cell_ns: isCount,
  events: isCount,
  marks: isCount,
  notes: listOf(isText),
  steps: listOf(objectOf({ step: Number.isInteger, start_ns: Number.isInteger, end_ns: Number.isInteger })),
  rows: listOf(objectOf(ROW)),
  details: objectOf(DETAILS),
};

export function readHeader(line: Uint8Array): Header {
  let header: unknown;
  try {
    header = JSON.parse(new TextDecoder().decode(line));
  } catch {
    throw unsound("does not start with a line of JSON");
  }
  const key = misfit(header, HEADER);
  if (key !== undefined) throw unsound(key === "version" ? "is of another version" : `has no sound "${key}"`);
  return header as Header;
}
