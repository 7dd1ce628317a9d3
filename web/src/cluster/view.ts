import { hasBlock } from "../core/data";
import { type Child, fill, h } from "../core/dom";
import { filter } from "../core/filter";
import { ascending } from "../core/lists";
import { live } from "../core/live";
import type { View } from "../core/view";
import { menu, segments } from "../widgets/controls";
import { rankInput } from "../widgets/rank-input";
import { type Metric, METRICS, ranks, steps } from "./data";
import { heatCard } from "./heat";
import { type Arrangement, arrangements, binsOf, groupsOf, idsOf, ranksInSight } from "./layout";
import { linksCard } from "./links";
import { timesCard } from "./times";
import { waitsCard } from "./waits";
import { HELP, say, TITLE } from "./words";

const MOST_COLUMNS = 128;

let arrangement: Arrangement | undefined;
let metric: Metric = "own";

function groupMenu(by: Arrangement): Child {
  if (by === "byRank") return null;
  const groups = groupsOf(ranks(), by).map((group) => ({ name: group.name, ids: idsOf(group.ranks) }));
  const now = String(filter.value.ranks);
  const options = [[undefined, say("all")] as const, ...groups.map(({ name, ids }) => [ids, name] as const)];
  return menu<number[] | undefined>(say("group"), options, groups.find(({ ids }) => String(ids) === now)?.ids, (ids) =>
    filter.set({ ranks: ids }),
  );
}

function stepMenu(): Child {
  const ids = ascending(steps().flatMap((row) => row.Step ?? []));
  const options = [[undefined, say("all")] as const, ...ids.map((id) => [id, String(id)] as const)];
  return (
    ids.length > 1 &&
    menu<number | undefined>(say("stepTitle"), options, filter.value.step, (step) => filter.set({ step }))
  );
}

function render(redraw: () => void): Child {
  const choices = arrangements();
  const by = (arrangement ??= choices.includes("byHost") ? "byHost" : "byRank");
  const arrange = (chosen: Arrangement) => {
    arrangement = chosen;
    redraw();
  };
  const measure = (chosen: Metric) => {
    metric = chosen;
    redraw();
  };
  const toolbar = h(
    "div",
    { class: "toolbar controls" },
    choices.length > 1 &&
      h(
        "span",
        { class: "menu" },
        h("span", { class: "muted" }, say("arrange")),
        segments(
          say("arrange"),
          choices.map((choice) => [choice, say(choice)]),
          by,
          arrange,
        ),
      ),
    groupMenu(by),
    rankInput(),
    stepMenu(),
  );
  const shown = ranksInSight(by);
  if (!shown.length) return [toolbar, h("p", { class: "notice" }, say("noRanks"))];
  const bins = binsOf(shown, by, MOST_COLUMNS);
  const metrics = (Object.keys(METRICS) as Metric[]).map((name) => [name, say(name)] as const);
  return [
    toolbar,
    heatCard(bins, metric, segments(say("metric"), metrics, metric, measure)),
    timesCard(bins),
    h("div", { class: "columns" }, linksCard(by), waitsCard(by)),
  ];
}

export const clusterView: View = {
  id: "cluster",
  title: TITLE,
  help: HELP,
  filters: ["ranks", "step"],
  isAvailable: () => hasBlock("ranks"),
  mount: (root, signal) => live(root, signal, render),
  print: (root) =>
    fill(
      root,
      render(() => undefined),
    ),
};
