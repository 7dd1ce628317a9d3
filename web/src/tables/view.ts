// Every table of cluster_analysis.db, whichever mode wrote it.
import "./tables.css";

import { blockColumns, blockRows, type Column, hasBlock, once } from "../core/data";
import { fill, h } from "../core/dom";
import { type Filter, filter } from "../core/filter";
import { count } from "../core/format";
import type { View } from "../core/view";
import { card } from "../widgets/controls";
import { dataTable, type Field, tableState } from "../widgets/table";
import { HELP, say, TITLE } from "./words";

interface Listed {
  Name: string;
  Mode: string | null;
  About: string | null;
  Rows: number;
  index: number;
}

// The names under which the modes' tables hold what the filter is about.
const RANK = /^rank(_?id)?$/i;
const STEP = /^step(_?id)?$/i;
const OPERATOR = /^(op_?type|operator)$/i;
const PHASE = /^(scope|phase)$/i;

const listed = once(() => {
  const tables = blockRows<Listed>("tables").map((table, index) => ({ ...table, index }));
  return tables.sort((a, b) => Number(!a.Mode) - Number(!b.Mode) || (a.Mode ?? "").localeCompare(b.Mode ?? "", "en"));
});

let chosen: Listed | undefined;
let columns: Column[] = [];
let state = tableState();

function open(table: Listed | undefined): void {
  chosen = table;
  columns = table ? blockColumns(`table.${table.index}`) : [];
  state = tableState();
}

function filteredRows({ ranks, step, operator, phase }: Filter): number[] {
  let rows = (columns[0]?.cells ?? []).map((_, row) => row);
  const keep = (name: RegExp, values: readonly (string | number)[]) => {
    const cells = columns.find((column) => name.test(column.name))?.cells;
    const wanted = new Set(values.map(String));
    if (cells) rows = rows.filter((row) => wanted.has(String(cells[row])));
  };
  if (ranks) keep(RANK, ranks);
  if (step !== undefined) keep(STEP, [step, `step${step}`]);
  if (operator !== undefined) keep(OPERATOR, [operator]);
  if (phase !== undefined && chosen?.Mode === "bottleneck") keep(PHASE, [phase]);
  return rows;
}

function fieldOf({ name, isText, cells }: Column): Field<number> {
  const value = (row: number) => cells[row] ?? null;
  const show = (row: number) => {
    const cell = value(row);
    if (typeof cell !== "number" || Number.isInteger(cell)) return cell;
    return h("span", { title: cell }, Math.abs(cell) < 1 ? +cell.toPrecision(4) : +cell.toFixed(3));
  };
  return { title: name, value, show, isNumber: !isText };
}

function contents(draw: () => void): HTMLElement {
  const entry = (table: Listed) => {
    const onclick = () => {
      open(table);
      draw();
    };
    const button = h(
      "button",
      { class: "quiet", "aria-current": table === chosen, "data-key": table.Name, onclick },
      table.Name,
    );
    return h("li", null, button);
  };
  const modes = [...new Set(listed().map((table) => table.Mode))];
  const groups = modes.map((mode) => [
    h("p", { class: "small" }, mode ?? say("others")),
    h(
      "ul",
      null,
      listed()
        .filter((table) => table.Mode === mode)
        .map(entry),
    ),
  ]);
  return h("nav", { class: "card contents", "aria-label": say("list") }, groups);
}

function sheet(table: Listed): HTMLElement {
  const held = columns[0]?.cells.length ?? 0;
  return card(
    table.Name,
    table.About,
    null,
    held < table.Rows && h("p", { class: "notice" }, say("cut", count(held), count(table.Rows))),
    dataTable(table.Name, filteredRows(filter.value), columns.map(fieldOf), state, 25),
  );
}

export const tablesView: View = {
  id: "tables",
  title: TITLE,
  help: HELP,
  filters: ["ranks", "step", "operator", "phase"],
  isAvailable: () => hasBlock("table.0"),
  mount(root, signal) {
    const layout = root.appendChild(h("div", { class: "tables" }));
    const draw = () => {
      const scrolled = layout.firstElementChild?.scrollTop ?? 0;
      fill(layout, contents(draw), chosen && sheet(chosen));
      layout.firstElementChild?.scrollTo(0, scrolled);
    };
    if (!chosen) open(listed().find((table) => table.Name === "DiagnoseRanks") ?? listed()[0]);
    draw();
    const list = layout.firstElementChild;
    list?.scrollTo(
      0,
      (list.querySelector<HTMLElement>('[aria-current="true"]')?.offsetTop ?? 0) - list.clientHeight / 2,
    );
    filter.watch(draw, signal);
  },
};
