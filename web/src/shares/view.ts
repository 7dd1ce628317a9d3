import "./shares.css";

import { classColour, className } from "../core/classes";
import { hasBlock } from "../core/data";
import { type Child, fill, h } from "../core/dom";
import { filter, toggle } from "../core/filter";
import { count, duration, percent } from "../core/format";
import { sum } from "../core/lists";
import { live } from "../core/live";
import type { View } from "../core/view";
import { card, segments, swatch } from "../widgets/controls";
import { rankInput } from "../widgets/rank-input";
import { dataTable, type Field, plainTable, tableState } from "../widgets/table";
import { classesCard } from "./classes";
import { allShares, type Share, sharesOf, type Side } from "./data";
import { type Size, treemapCard } from "./treemap";
import { HELP, say, TITLE } from "./words";

const PRINTED_ROWS = 15;
const table = tableState();
let chosenSide: Side | "both" | undefined;
let size: Size = "byTotal";

function fields(wholeNs: number): Field<Share>[] {
  const name = ({ Operator }: Share) =>
    Operator === null
      ? say("rest")
      : h(
          "button",
          { class: "link", "data-key": `operator:${Operator}`, onclick: () => toggle("operator", Operator) },
          Operator,
        );
  const number = (title: string, value: (share: Share) => number, format: (value: number) => string) => ({
    title,
    value,
    show: (share: Share) => format(value(share)),
    isNumber: true,
  });
  return [
    { title: say("operator"), value: (share) => share.Operator, show: name },
    { title: say("side"), value: (share) => say(share.Side) },
    {
      title: say("class"),
      value: (share) => className(share.Class),
      show: (share) => h("span", { class: "whole" }, swatch(classColour(share.Class)), className(share.Class)),
    },
    number(say("count"), (share) => share.Count, count),
    number(say("totalNs"), (share) => share.TotalNs, count),
    number(say("share"), (share) => share.TotalNs / wholeNs, percent),
    number(say("mean"), (share) => share.TotalNs / share.Count, duration),
    number(say("max"), (share) => share.MaxNs, duration),
  ];
}

/** With no `redraw`, it is for paper. */
function render(redraw?: () => void): Child {
  const { ranks, classes, operator } = filter.value;
  const sides = (["device", "host"] as const).filter((side) => allShares().some((share) => share.Side === side));
  const side = chosenSide ?? sides[0];
  const own = ranks && sharesOf(ranks);
  const everySide = [...(own?.shares ?? allShares())].sort((a, b) => b.TotalNs - a.TotalNs);
  const shares = everySide.filter((share) => side === "both" || share.Side === side);
  const wholeNs = sum(shares, (share) => share.TotalNs);
  const ofClasses = shares.filter((share) => !classes || classes.includes(share.Class));
  const listed = ofClasses.filter((share) => operator === undefined || share.Operator === operator);

  const sideOptions = [...sides, "both" as const].map((name) => [name, say(name)] as const);
  const sizeOptions = (["byTotal", "bySingle"] as const).map((name) => [name, say(name)] as const);
  const chooseSide = (chosen: Side | "both") => {
    chosenSide = chosen;
    redraw?.();
  };
  const chooseSize = (chosen: Size) => {
    size = chosen;
    redraw?.();
  };
  return [
    h(
      "div",
      { class: "toolbar controls" },
      sides.length > 1 && segments<Side | "both">(say("side"), sideOptions, side ?? "both", chooseSide),
      rankInput(),
    ),
    own &&
      own.held.length < ranks.length &&
      h("p", { class: "notice" }, say("someRanks", count(own.held.length), count(ranks.length))),
    wholeNs > 0 && classesCard(redraw ? shares : everySide),
    wholeNs > 0 && ofClasses.length > 0
      ? [
          treemapCard(ofClasses, wholeNs, size, segments(say("size"), sizeOptions, size, chooseSize)),
          redraw
            ? card(say("table"), null, null, dataTable(say("table"), listed, fields(wholeNs), table, 15))
            : card(
                say("longest"),
                null,
                null,
                plainTable(say("longest"), listed.slice(0, PRINTED_ROWS), fields(wholeNs)),
              ),
        ]
      : h("p", { class: "card muted" }, say("nothing")),
  ];
}

export const sharesView: View = {
  id: "shares",
  title: TITLE,
  help: HELP,
  filters: ["ranks", "classes", "operator"],
  isAvailable: () => hasBlock("shares"),
  mount: (root, signal) => live(root, signal, render),
  print: (root) => fill(root, render()),
};
