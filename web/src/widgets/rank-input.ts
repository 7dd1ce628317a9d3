// Choosing a rank by its number, which works at any size of job and without a pointer.
import { h } from "../core/dom";
import { filter } from "../core/filter";
import { phrases } from "../core/i18n";

const say = phrases({ rank: ["Rank", "Rank"], all: ["All", "全部"] });

export function rankInput(): HTMLElement {
  const { ranks } = filter.value;
  // Later, since a change also comes with the loss of focus, in the middle of which the view cannot be replaced.
  const onchange = () => {
    const rank = input.valueAsNumber;
    if (input.validity.valid) setTimeout(() => filter.set({ ranks: Number.isNaN(rank) ? undefined : [rank] }));
  };
  const input = h("input", {
    type: "number",
    min: 0,
    value: ranks?.length === 1 ? ranks[0] : null,
    placeholder: ranks ? "…" : say("all"),
    style: "width: 84px",
    "data-key": "rank",
    onchange,
  });
  return h("label", { class: "menu" }, h("span", { class: "muted" }, say("rank")), input);
}
