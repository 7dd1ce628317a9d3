// Small controls. Each has a data-key, so that it keeps the focus when its part of the page is drawn again.
import "./controls.css";

import { type Child, h } from "../core/dom";

export type Options<Value> = readonly (readonly [value: Value, label: string])[];

/** One of a few choices, all in sight. */
export function segments<Value>(label: string, options: Options<Value>, chosen: Value, choose: (value: Value) => void) {
  const buttons = options.map(([value, text]) =>
    h(
      "button",
      { "aria-pressed": value === chosen, "data-key": `${label}:${String(value)}`, onclick: () => choose(value) },
      text,
    ),
  );
  return h("div", { class: "segments", role: "group", "aria-label": label }, buttons);
}

/** One of many choices. */
export function menu<Value>(label: string, options: Options<Value>, chosen: Value, choose: (value: Value) => void) {
  const select = h(
    "select",
    { "data-key": label, onchange: () => choose((options[select.selectedIndex] as Options<Value>[0])[0]) },
    options.map(([value, text]) => h("option", { selected: value === chosen }, text)),
  );
  return h("label", { class: "menu" }, h("span", { class: "muted" }, label), select);
}

export function badge(tone: string, text: string) {
  return h("span", { class: "badge", "data-tone": tone }, text);
}

export function swatch(colour: string) {
  return h("span", { class: "swatch", style: `background: ${colour}` });
}

/** A titled box. `controls` stand at the right of the title. */
export function card(title: string, about: string | null, controls: Child, ...content: Child[]) {
  const heading = h(
    "div",
    { class: "card-title" },
    h("h2", null, title),
    about && h("p", { class: "muted small" }, about),
  );
  return h(
    "section",
    { class: "card stack" },
    h("div", { class: "card-head" }, heading, h("div", { class: "toolbar controls" }, controls)),
    content,
  );
}
