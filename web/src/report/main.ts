// report.html: the tabs, the filter's chips, and one view at a time.
import "../styles/base.css";
import "./shell.css";

import { blockRows } from "../core/data";
import { fill, h, keepingFocus } from "../core/dom";
import { filter } from "../core/filter";
import { inLanguage } from "../core/i18n";
import { preferences, type Preferences, suggest } from "../core/preferences";
import type { View } from "../core/view";
import { masthead } from "../widgets/masthead";
import { chips } from "./chips";
import { showHelp } from "./help";
import { VIEWS } from "./views";
import { say } from "./words";

const views = VIEWS.filter((view) => view.isAvailable());
const bar = h("div");
const chipBar = h("div", { "aria-live": "polite" });
const main = h("main", { class: "stack", tabindex: -1 });
let mounted = new AbortController();

function openView(): View {
  return views.find((view) => `#${view.id}` === location.hash) ?? (views[0] as View);
}

function tabs(open: View): HTMLElement {
  const tab = (view: View) =>
    h(
      "a",
      { href: `#${view.id}`, "data-key": view.id, "aria-current": view === open ? "page" : null },
      inLanguage(view.title),
    );
  return h("nav", { class: "tabs", "aria-label": say("views") }, views.map(tab));
}

function draw(): void {
  const view = openView();
  const button = (key: "help" | "print", onclick: () => void) =>
    h("button", { class: "quiet", "data-key": key, onclick }, say(key));
  mounted.abort();
  mounted = new AbortController();
  fill(
    bar,
    h("button", { class: "skip", onclick: () => main.focus() }, say("skip")),
    masthead(
      tabs(view),
      button("help", () => showHelp(views, view)),
    ),
  );
  fill(chipBar, chips(view));
  keepingFocus(main, () => {
    const root = h("div", { class: "stack view", id: `view-${view.id}` });
    main.replaceChildren(h("h1", { class: "unseen" }, inLanguage(view.title)), root);
    view.mount(root, mounted.signal);
  });
}

function onKey(event: KeyboardEvent): void {
  const isTyping =
    event.target instanceof HTMLInputElement && event.target.value !== "" && event.target.type !== "range";
  if (event.defaultPrevented || isTyping || document.querySelector("dialog")) return;
  if (event.key === "Escape") filter.replace({});
  if (event.key === "?" && !(event.target instanceof HTMLInputElement)) showHelp(views, openView());
}

const language = blockRows<{ Language: Preferences["language"] | null }>("settings")[0]?.Language;
if (language) suggest({ language });
document.body.append(h("header", null, bar, chipBar), main);
draw();
performance.mark("drawn");
preferences.watch(draw);
filter.watch(() => fill(chipBar, chips(openView())));
addEventListener("keydown", onKey);
addEventListener("hashchange", () => {
  draw();
  scrollTo(0, 0);
});
