// The built-in help: how the page works, and each view's metrics, the open view's first.
import { h } from "../core/dom";
import { inLanguage } from "../core/i18n";
import type { View } from "../core/view";
import { say } from "./words";

function definitions(view: View): HTMLElement {
  const entries = view.help.map(({ term, meaning }) => [
    h("dt", null, inLanguage(term)),
    h("dd", null, inLanguage(meaning)),
  ]);
  return h("section", null, h("h3", null, inLanguage(view.title)), h("dl", null, entries));
}

export function showHelp(views: readonly View[], open: View): void {
  const ordered = [open, ...views.filter((view) => view !== open)].filter((view) => view.help.length);
  const dialog = h(
    "dialog",
    { class: "help", "aria-label": say("help"), onclose: () => dialog.remove() },
    h(
      "div",
      { class: "card-head" },
      h("h2", null, say("help")),
      h("button", { onclick: () => dialog.close() }, say("close")),
    ),
    h(
      "div",
      { class: "stack", tabindex: 0, role: "group", "aria-label": say("help") },
      h("section", null, h("h3", null, say("keys")), h("p", null, say("aboutFilter")), h("p", null, say("aboutKeys"))),
      ordered.map(definitions),
    ),
  );
  document.body.appendChild(dialog).showModal();
}
