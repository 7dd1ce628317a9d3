// The marks of one row or lane, by start, and searching them. A mark is an event, or a bundle of short ones.

export interface Span {
  start: number;
  end: number;
}

export interface Marks {
  length: number;
  start: Float64Array;
  end: Float64Array;
  /** The latest end, up to and with each mark. */
  reach: Float64Array;
  /** The time in the events before each mark, and at `length` in all. */
  before: Float64Array;
}

/** An element that is known to exist. */
export function at(values: ArrayLike<number>, index: number): number {
  return values[index] as number;
}

/** `busy` is the time in each mark's events. */
export function marksOf(start: Float64Array, end: Float64Array, busy: Float64Array): Marks {
  const { length } = start;
  const reach = new Float64Array(length);
  const before = new Float64Array(length + 1);
  for (let i = 0, latest = -Infinity; i < length; i++) {
    reach[i] = latest = Math.max(latest, at(end, i));
    before[i + 1] = at(before, i) + at(busy, i);
  }
  return { length, start, end, reach, before };
}

export function busyIn(marks: Marks, index: number): number {
  return at(marks.before, index + 1) - at(marks.before, index);
}

/** The first place from `low` on whose value is at least `limit`. The values ascend. It gallops, so near is quick. */
export function firstAtLeast(values: Float64Array, limit: number, low = 0): number {
  let high = low;
  for (let stride = 1; high < values.length && at(values, high) < limit; stride *= 2) {
    low = high + 1;
    high += stride;
  }
  high = Math.min(high, values.length);
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (at(values, middle) < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The mark nearest to `time`, if within `slack` of it; of several that hold it, the shortest. Else -1. */
export function markAt(marks: Marks, time: number, slack: number): number {
  let [best, least, shortest] = [-1, slack, Infinity];
  const last = firstAtLeast(marks.start, Math.floor(time + slack) + 1) - 1;
  for (let i = last; i >= 0 && at(marks.reach, i) >= time - least; i--) {
    const distance = Math.max(at(marks.start, i) - time, time - at(marks.end, i), 0);
    const length = at(marks.end, i) - at(marks.start, i);
    if (distance < least || (distance === least && length < shortest)) [best, least, shortest] = [i, distance, length];
  }
  return best;
}

function unionOfTwo(a: Marks, b: Marks): Marks {
  const room = () => new Float64Array(a.length + b.length);
  const [start, end, busy] = [room(), room(), room()];
  let last = -1;
  for (let i = 0, j = 0; i < a.length || j < b.length;) {
    const isFirst = j === b.length || (i < a.length && at(a.start, i) <= at(b.start, j));
    const from = isFirst ? a : b;
    const index = isFirst ? i++ : j++;
    if (last < 0 || at(from.start, index) >= at(end, last)) start[++last] = at(from.start, index);
    end[last] = Math.max(at(end, last), at(from.end, index));
    busy[last] = Math.min(at(busy, last) + busyIn(from, index), at(end, last) - at(start, last));
  }
  return marksOf(start.slice(0, last + 1), end.slice(0, last + 1), busy);
}

export const NO_MARKS = marksOf(new Float64Array(), new Float64Array(), new Float64Array());

/** The time that any of the rows covers, for drawing them as one lane. */
export function union(rows: readonly Marks[]): Marks {
  if (rows.length <= 2) return unionOfTwo(rows[0] ?? NO_MARKS, rows[1] ?? NO_MARKS);
  const half = rows.length >> 1;
  return unionOfTwo(union(rows.slice(0, half)), union(rows.slice(half)));
}
