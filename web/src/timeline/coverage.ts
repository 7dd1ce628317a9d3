// How much of each column of pixels a row's marks cover. The work follows the width, not the number of marks.
import { at, busyIn, firstAtLeast, type Marks } from "./marks";

/** A mark that is thinner than a pixel must still show. */
const TRACE = 1e-6;
/** Marks this wide end in an empty column, which sets them off from the next. Between bundles it would look like idle time. */
const PARTED = { event: 5, bundle: 40 };

/** Fills `columns` with 0 for nothing, up to 1 and more for all. The first starts at `start`. */
export function cover(
  marks: Marks,
  start: number,
  nsPerColumn: number,
  isParted: boolean,
  columns: Float32Array,
): void {
  const width = columns.length;
  const end = start + width * nsPerColumn;
  columns.fill(0);
  let solidTo = 0;
  for (let i = firstAtLeast(marks.reach, start); i < marks.length && at(marks.start, i) < end;) {
    const left = (at(marks.start, i) - start) / nsPerColumn;
    const right = (at(marks.end, i) - start) / nsPerColumn;
    const first = Math.floor(left);
    if (right - left >= 1 || first < 0) {
      const density = busyIn(marks, i) / (at(marks.end, i) - at(marks.start, i)) || TRACE;
      const hasGap = isParted && right - left >= (density < 1 ? PARTED.bundle : PARTED.event);
      const last = Math.min(Math.round(right) - Number(hasGap), width);
      for (let x = Math.max(Math.round(left), solidTo); x < last; x++) columns[x] = at(columns, x) + density;
      if (density >= 1) solidTo = Math.max(solidTo, last);
      i++;
      continue;
    }
    // All that start in this column go at once, up to the first that reaches well beyond it.
    const beyond = Math.max(start + (first + 2) * nsPerColumn, at(marks.reach, i) + 1);
    let next = firstAtLeast(marks.start, start + (first + 1) * nsPerColumn, i + 1);
    if (at(marks.reach, next - 1) >= beyond) next = firstAtLeast(marks.reach, beyond, i + 1);
    columns[first] = at(columns, first) + TRACE + (at(marks.before, next) - at(marks.before, i)) / nsPerColumn;
    i = next;
  }
}
