// A row of large numbers.
import "./figures.css";

import { h } from "../core/dom";

export interface Figure {
  name: string;
  label: string;
  value: number | null;
  text: string;
  note?: string;
  /** The colour of a bar under it, and how full that is. */
  bar?: [colour: string, share: number];
}

export function figureRow(figures: readonly Figure[]): HTMLElement {
  const tile = ({ name, label, value, text, note, bar }: Figure) =>
    h(
      "div",
      { class: "card" },
      h("dt", { class: "muted" }, label),
      h(
        "dd",
        null,
        h("span", { class: "large", "data-figure": name, "data-value": value }, text),
        note && h("span", { class: "muted small" }, note),
        bar && meter(bar[0], 0, bar[1]),
      ),
    );
  return h("dl", { class: "figures" }, figures.map(tile));
}

const within = (share: number) => `${(100 * Math.max(0, Math.min(1, share || 0))).toFixed(2)}%`;

/** A bar that is solid up to `from` and paler up to `to`, or solid up to `to` if `from` is 0. `mark` is a tick on it. */
export function meter(colour: string, from: number, to: number, mark?: number): HTMLElement {
  return h(
    "span",
    { class: "meter", style: `color: ${colour}` },
    h("span", { class: from ? "pale" : null, style: `width: ${within(to)}` }),
    from > 0 && h("span", { style: `width: ${within(from)}` }),
    mark !== undefined && h("i", { style: `left: ${within(mark)}` }),
  );
}
