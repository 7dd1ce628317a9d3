// report.html: the tabs, the filter's chips, and one view at a time.
import "../styles/base.css";
import "./shell.css";

import { blockRows } from "../core/data";
import { fill, h, keepingFocus } from "../core/dom";
import { filter } from "../core/filter";
import { inLanguage } from "../core/i18n";
import { preferences, type Preferences, suggest } from "../core/preferences";
import { offerViews, type View } from "../core/view";
import { jobName } from "../overview/view";
import { masthead } from "../widgets/masthead";
import { chips } from "./chips";
import { showHelp } from "./help";
import { layOutPaper } from "./paper";
import { VIEWS } from "./views";
import { say } from "./words";

const views = offerViews(VIEWS);
const bar = h("div");
const chipBar = h("div", { "aria-live": "polite" });
const main = h("main", { class: "stack", tabindex: -1 });
// `report --format pdf` opens the page at #print-en or #print-zh.
const printedIn = /^#print-(en|zh)$/.exec(location.hash)?.[1] as Preferences["language"] | undefined;
let mounted = new AbortController();
/** The theme to go back to, while the page is laid out for paper. */
let themeOnScreen = printedIn && preferences.value.theme;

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
  document.title = [jobName(), say("report")].filter(Boolean).join(" · ");
  if (themeOnScreen) return layOutPaper(main, views, mounted.signal);
  fill(
    bar,
    h("button", { class: "skip", onclick: () => main.focus() }, say("skip")),
    masthead(
      tabs(view),
      button("help", () => showHelp(views, view)),
      button("print", () => print()),
    ),
  );
  fill(chipBar, chips(view));
  keepingFocus(main, () => {
    const root = h("div", { class: "stack view", id: `view-${view.id}` });
    main.replaceChildren(h("h1", { class: "unseen" }, inLanguage(view.title)), root);
    view.mount(root, mounted.signal);
  });
}

function beforePrint(): void {
  if (themeOnScreen) return;
  themeOnScreen = preferences.value.theme;
  preferences.set({ theme: "light" });
}

function afterPrint(): void {
  const theme = themeOnScreen;
  if (!theme || printedIn) return;
  themeOnScreen = undefined;
  preferences.set({ theme });
}

function onKey(event: KeyboardEvent): void {
  const isTyping =
    event.target instanceof HTMLInputElement && event.target.value !== "" && event.target.type !== "range";
  if (event.defaultPrevented || isTyping || document.querySelector("dialog[open]")) return;
  if (event.key === "Escape") filter.replace({});
  if (event.key === "?" && !(event.target instanceof HTMLInputElement)) showHelp(views, openView());
}

const language = blockRows<{ Language: Preferences["language"] | null }>("settings")[0]?.Language;
if (language) suggest({ language });
if (printedIn) preferences.set({ language: printedIn, theme: "light" });
document.body.append(h("header", null, bar, chipBar), main);
draw();
performance.mark("drawn");
preferences.watch(draw);
filter.watch(() => fill(chipBar, chips(openView())));
addEventListener("keydown", onKey);
addEventListener("beforeprint", beforePrint);
addEventListener("afterprint", afterPrint);
addEventListener("hashchange", () => {
  draw();
  scrollTo(0, 0);
});
