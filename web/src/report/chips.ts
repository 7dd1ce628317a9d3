// The filter, shown as chips that remove its parts.
import { className } from "../core/classes";
import { type Child, h } from "../core/dom";
import { type Filter, filter } from "../core/filter";
import { duration, ranges } from "../core/format";
import type { View } from "../core/view";
import { say } from "./words";

export function filterLabels({ ranks, step, phase, classes, operator, moment }: Filter): [keyof Filter, string][] {
  const labels: [keyof Filter, string | undefined | false][] = [
    ["ranks", ranks && say(ranks.length > 1 ? "ranks" : "rank", ranges(ranks))],
    ["step", step !== undefined && say("step", step)],
    ["phase", phase && say("phase", phase)],
    ["classes", classes && say("classes", classes.map(className).join(", ") || say("noClass"))],
    ["operator", operator !== undefined && say("operator", operator)],
    ["moment", moment && say("moment", duration(Number(moment.endNs - moment.startNs)), moment.rank)],
  ];
  return labels.filter((entry): entry is [keyof Filter, string] => Boolean(entry[1]));
}

export function chips(view: View): Child {
  const buttons = filterLabels(filter.value).map(([field, label]) => {
    const applies = view.filters.includes(field);
    const attributes = {
      class: applies ? "chip" : "chip unused",
      title: applies ? null : say("unused"),
      "aria-label": say("remove", label),
      onclick: () => filter.set({ [field]: undefined }),
    };
    return h("button", attributes, h("span", null, label));
  });
  if (!buttons.length) return null;
  const clear = h("button", { class: "link", onclick: () => filter.replace({}) }, say("clear"));
  return h("div", { class: "chips" }, h("span", { class: "muted" }, say("filter")), buttons, clear);
}
