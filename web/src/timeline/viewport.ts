// The stretch of time in sight, which always lies within the extent.
import type { Span } from "./marks";

const SHORTEST_NS = 100;

export function lengthOf({ start, end }: Span): number {
  return end - start;
}

export function within(view: Span, extent: Span): Span {
  const length = Math.min(Math.max(lengthOf(view), SHORTEST_NS), Math.max(lengthOf(extent), SHORTEST_NS));
  const start = Math.max(Math.min(view.start, extent.end - length), extent.start);
  return { start, end: start + length };
}

/** `pivot` stays where it is on the screen. A factor above 1 zooms in. */
export function zoomed(view: Span, pivot: number, factor: number): Span {
  const scale = Math.max(1 / factor, SHORTEST_NS / lengthOf(view));
  return { start: pivot - (pivot - view.start) * scale, end: pivot + (view.end - pivot) * scale };
}

/** By a share of the view's length. */
export function panned(view: Span, share: number): Span {
  return { start: view.start + lengthOf(view) * share, end: view.end + lengthOf(view) * share };
}

/** With that share of its length added on each side. */
export function around(span: Span, share: number): Span {
  const margin = Math.max(lengthOf(span) * share, SHORTEST_NS / 2);
  return { start: span.start - margin, end: span.end + margin };
}

const UNITS = [
  [1e9, "s"],
  [1e6, "ms"],
  [1e3, "µs"],
  [1, "ns"],
] as const;

/** A moment, with enough digits to tell it from one that is `stepNs` away. `largestNs` chooses the unit. */
export function momentText(ns: number, stepNs: number, largestNs = ns): string {
  const [size, unit] = UNITS.find(([size]) => largestNs >= size) ?? UNITS[3];
  const digits = Math.max(Math.ceil(Math.log10(size / Math.max(stepNs, 1)) - 1e-9), 0);
  return `${(ns / size).toFixed(digits)} ${unit}`;
}

/** The least of 1, 2 and 5 times a power of ten that is at least `leastNs`. */
export function tickStep(leastNs: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(leastNs, 1)));
  return ([1, 2, 5].find((factor) => factor * power >= leastNs) ?? 10) * power;
}
