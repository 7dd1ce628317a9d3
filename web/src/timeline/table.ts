// The exact figures of the rows, as a table.
import { className } from "../core/classes";
import { type Child, h } from "../core/dom";
import { filter } from "../core/filter";
import { count, duration } from "../core/format";
import { dataTable, type Field, tableState } from "../widgets/table";
import { nameOf, operatorOf } from "./lines";
import type { Scene } from "./scene";
import type { Row } from "./window";
import { layerName, say } from "./words";

type Entry = [rank: number, row: Row];

const state = tableState();

/** It leads to that operator's row in the chart. */
function link(row: Row): Child {
  const operator = operatorOf(row);
  const onclick = () => {
    filter.set({ operator });
    document.querySelector<HTMLElement>(".timeline-stage canvas")?.focus();
  };
  return operator === undefined ? nameOf(row) : h("button", { class: "link", onclick }, nameOf(row));
}

export function figureTable({ layout, ranks }: Scene): HTMLElement {
  const entries = layout.lines.flatMap(({ line }) =>
    line.rows.flatMap((row, slot): Entry[] => (row ? [[ranks[slot]?.rank ?? 0, row]] : [])),
  );
  const figure = (title: string, of: (row: Row) => number, format = duration): Field<Entry> => ({
    title,
    value: ([, row]) => of(row),
    show: ([, row]) => format(of(row)),
    isNumber: true,
  });
  const fields: Field<Entry>[] = [
    { title: say("name"), value: ([, row]) => nameOf(row), show: ([, row]) => link(row) },
    { title: say("layer"), value: ([, row]) => layerName(row.layer) },
    { title: say("class"), value: ([, row]) => className(row.class) },
    { title: say("rankColumn"), value: ([rank]) => rank, isNumber: true },
    figure(say("count"), (row) => row.count, count),
    figure(say("total"), (row) => row.total_ns),
    figure(say("mean"), (row) => row.total_ns / row.count),
    figure(say("p95"), (row) => row.p95_ns),
    figure(say("longest"), (row) => row.longest_ns),
  ];
  return dataTable(say("figures"), entries, fields, state);
}
