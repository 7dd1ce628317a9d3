// The report for paper: every view that can be printed, one after another, at the width of an A4 page.
import "./paper.css";

import { h } from "../core/dom";
import { filter } from "../core/filter";
import { inLanguage } from "../core/i18n";
import type { View } from "../core/view";
import { filterLabels } from "./chips";
import { say } from "./words";

export function layOutPaper(main: HTMLElement, views: readonly View[], signal: AbortSignal): void {
  const labels = filterLabels(filter.value).map(([, label]) => label);
  const paper = h(
    "div",
    { class: "paper" },
    h("h1", null, say("report")),
    labels.length > 0 && h("p", { class: "notice" }, `${say("filter")}: ${labels.join(" · ")}`),
  );
  main.replaceChildren(paper);
  for (const view of views.filter((one) => "print" in one)) {
    const root = h("div", { class: "stack" });
    paper.append(h("section", null, h("h2", { class: "chapter" }, inLanguage(view.title)), root));
    view.print?.(root, signal);
    if (!root.hasChildNodes()) root.parentElement?.remove();
  }
}
