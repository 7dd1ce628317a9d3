// The controls above the canvas.
import { classColour, className, OP_CLASSES, type OpClass } from "../core/classes";
import { type Child, h } from "../core/dom";
import { filter } from "../core/filter";
import { menu, segments, swatch } from "../widgets/controls";
import { openable } from "./catalog";
import { choices } from "./choices";
import { ORDERS } from "./lines";
import type { RankTimeline } from "./rank";
import { rankLabel } from "./roles";
import { say } from "./words";

export function rankMenus([first, second]: readonly number[]): Child {
  const known = openable().map(({ Rank }) => Rank);
  if (first === undefined || !known.length) return null;
  const options = (ranks: number[]) => ranks.map((rank) => [rank, rankLabel(rank)] as const);
  const others = options(known.filter((rank) => rank !== first));
  return [
    menu(say("shown"), options(known.includes(first) ? known : [first, ...known]), first, (rank) =>
      filter.set({ ranks: [rank], moment: undefined }),
    ),
    others.length > 0 &&
      menu<number | null>(say("beside"), [[null, say("none")], ...others], second ?? null, (beside) =>
        choices.set({ beside }),
      ),
  ];
}

export function rowControls(): Child {
  const { order, side } = choices.value;
  const sides = (["both", "device", "host"] as const).map((each) => [each, say(each)] as const);
  const orders = ORDERS.map((each) => [each, say(each)] as const);
  return [
    segments(say("rows"), sides, side, (chosen) => choices.set({ side: chosen })),
    menu(say("sort"), orders, order, (chosen) => choices.set({ order: chosen })),
  ];
}

export function classesIn(ranks: readonly RankTimeline[]): OpClass[] {
  const present = new Set(ranks.flatMap(({ whole }) => [...whole.rows.values()].map((row) => row.class)));
  return OP_CLASSES.filter((opClass) => present.has(opClass));
}

export function legend(ranks: readonly RankTimeline[]): HTMLElement {
  const shown = filter.value.classes ?? OP_CLASSES;
  const button = (opClass: OpClass) => {
    const next = OP_CLASSES.filter((each) => shown.includes(each) !== (each === opClass));
    const onclick = () => filter.set({ classes: next.length === OP_CLASSES.length ? undefined : next });
    const attributes = { class: "quiet", "aria-pressed": shown.includes(opClass), "data-key": opClass, onclick };
    return h("button", attributes, swatch(classColour(opClass)), className(opClass));
  };
  return h(
    "div",
    { class: "timeline-legend", role: "group", "aria-label": say("legend") },
    classesIn(ranks).map(button),
  );
}
