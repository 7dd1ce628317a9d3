// A PyPTO kernel's cores, in one of its runs. docs/bubble.md describes the columns.
import { chartCard } from "../charts/chart";
import { categoryAxis, grid, legend, valueAxis } from "../charts/parts";
import { blockRows, hasBlock, once } from "../core/data";
import { type Child, fill, h } from "../core/dom";
import { duration, percent, roundDuration } from "../core/format";
import { most } from "../core/lists";
import { live } from "../core/live";
import { colour } from "../core/theme";
import type { View } from "../core/view";
import { menu } from "../widgets/controls";
import { figureRow } from "../widgets/figures";
import { dataTable, type Field, plainTable, tableState } from "../widgets/table";
import { HELP, say, TITLE } from "./words";

interface Run {
  Run: number;
  Name: string;
  KernelUs: number | null;
  SincePrevious: number | null;
  Utilization: number | null;
  BubbleRate: number | null;
  RatedBalance: number | null;
  UtilizationStars: number | null;
  BubbleRateStars: number | null;
  BalanceStars: number | null;
  Change: string | null;
  Accuracy: string | null;
}

const PARTS = [
  ["AicoreUs", "compute"],
  ["ScheduleWaitUs", "communication"],
  ["PredecessorWaitUs", "idle"],
] as const;

type Core = Record<(typeof PARTS)[number][0] | "WorkUs" | "Tasks" | "Utilization" | "BubbleRate", number | null> & {
  Run: number;
  Core: string;
  Kind: string;
};

const runs = once(() => blockRows<Run>("BubbleRuns"));
const cores = once(() => blockRows<Core>("BubbleCores"));
const tables = { AIC: tableState(), AIV: tableState() };
let chosen: Run | undefined;

const ns = (us: number | null) => (us === null ? null : us * 1e3);
const time = (us: number | null) => duration(ns(us));

function numberField<Row>(
  title: string,
  value: (row: Row) => number | null,
  format: (value: number | null) => string,
): Field<Row> {
  return { title, value, show: (row) => format(value(row)), isNumber: true };
}

function figures(run: Run): HTMLElement {
  const rated = (name: "utilization" | "bubbles" | "balance", value: number | null, stars: number | null) => ({
    name,
    label: say(name),
    value,
    text: percent(value),
    note: stars === null ? undefined : say("stars", stars),
    bar: [`var(--${name === "bubbles" ? "communication" : "compute"})`, value ?? 0] as [string, number],
  });
  const change = run.SincePrevious;
  const note = change === null ? undefined : say("sincePrevious", (change > 0 ? "+" : "") + percent(change));
  return figureRow([
    { name: "kernel", label: say("kernel"), value: ns(run.KernelUs), text: time(run.KernelUs), note },
    rated("utilization", run.Utilization, run.UtilizationStars),
    rated("bubbles", run.BubbleRate, run.BubbleRateStars),
    rated("balance", run.RatedBalance, run.BalanceStars),
  ]);
}

function coresCard(run: Run, kind: "AIC" | "AIV"): Child {
  const ofRun = cores().filter((core) => core.Run === run.Run && core.Kind !== "other");
  const own = ofRun.filter((core) => core.Kind === kind);
  const fields: Field<Core>[] = [
    { title: say("core"), value: (core) => core.Core },
    { title: say("tasks"), value: (core) => core.Tasks, isNumber: true },
    ...PARTS.map(([part]) => numberField<Core>(say(part), (core) => core[part], time)),
    numberField(say("utilization"), (core) => core.Utilization, percent),
    numberField(say("bubbles"), (core) => core.BubbleRate, percent),
  ];
  const longestNs = most(ofRun, (core) => ns(core.WorkUs));
  const axis = valueAxis(roundDuration);
  return (
    own.length > 0 &&
    chartCard({
      title: say(kind),
      about: say("aboutCores"),
      numbers: () => dataTable(say(kind), own, fields, tables[kind], 25),
      chart: {
        name: `${kind.toLowerCase()}-cores`,
        height: 220,
        option: () => ({
          grid: grid(60, 8, 8, 52),
          legend: legend(),
          xAxis: categoryAxis(own.map((core) => core.Core.replace(/^AI[CV]_/, ""))),
          yAxis: { ...axis, max: longestNs || undefined, axisLabel: { ...axis.axisLabel, showMaxLabel: false } },
          series: PARTS.map(([part, token]) => ({
            type: "bar",
            name: say(part),
            stack: "core",
            color: colour(token),
            barCategoryGap: "22%",
            barMaxWidth: 56,
            data: own.map((core) => ns(core[part])),
          })),
        }),
        hover({ dataIndex }) {
          const core = own[dataIndex];
          if (!core) return undefined;
          const parts = PARTS.map(([part]): [string, string] => [say(part), time(core[part])]);
          return [
            core.Core,
            ...parts,
            [say("tasks"), String(core.Tasks)],
            [say("utilization"), percent(core.Utilization)],
          ];
        },
      },
    })
  );
}

function logCard(shown: Run, choose: (run: Run | undefined) => void): HTMLElement {
  const fields: Field<Run>[] = [
    { title: say("run"), value: (run) => run.Name },
    numberField(say("kernel"), (run) => run.KernelUs, time),
    numberField(say("utilization"), (run) => run.Utilization, percent),
    numberField(say("bubbles"), (run) => run.BubbleRate, percent),
    { title: say("change"), value: (run) => run.Change },
    { title: say("accuracy"), value: (run) => run.Accuracy },
  ];
  return chartCard({
    title: say("log"),
    about: say("aboutLog"),
    below: plainTable(say("log"), runs(), fields),
    chart: {
      name: "runs",
      height: 170,
      option: () => ({
        grid: grid(60, 8, 8, 26),
        xAxis: categoryAxis(runs().map((run) => run.Name.replace(/^output_/, ""))),
        yAxis: valueAxis(roundDuration),
        series: {
          type: "bar",
          barMaxWidth: 56,
          data: runs().map((run) => ({
            value: ns(run.KernelUs),
            itemStyle: { color: colour(run === shown ? "compute" : "idle") },
          })),
        },
      }),
      hover({ dataIndex }) {
        const run = runs()[dataIndex];
        return (
          run && [run.Name, [say("kernel"), time(run.KernelUs)], run.Change !== null && [say("change"), run.Change]]
        );
      },
      click: ({ dataIndex }) => choose(runs()[dataIndex]),
    },
  });
}

function render(redraw?: () => void): Child {
  const run = chosen ?? runs().at(-1);
  if (!run) return null;
  const choose = (other: Run | undefined) => {
    chosen = other;
    redraw?.();
  };
  const hasLog = runs().length > 1;
  return [
    hasLog &&
      h(
        "div",
        { class: "toolbar" },
        menu(
          say("run"),
          runs().map((other) => [other, other.Name]),
          run,
          choose,
        ),
      ),
    figures(run),
    coresCard(run, "AIC"),
    coresCard(run, "AIV"),
    hasLog && logCard(run, choose),
  ];
}

export const coresView: View = {
  id: "cores",
  title: TITLE,
  help: HELP,
  filters: [],
  isAvailable: () => hasBlock("BubbleRuns"),
  mount: (root, signal) => live(root, signal, render),
  print: (root) => fill(root, render()),
};
