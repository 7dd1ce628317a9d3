// A table that sorts by any column, searches every column, and shows one page of rows at a time.
import "./table.css";

import type { Cell } from "../core/data";
import { type Child, fill, h } from "../core/dom";
import { count } from "../core/format";
import { phrases } from "../core/i18n";

const say = phrases({
  search: ["Search", "搜索"],
  searchIn: ["Search {0}", "搜索{0}"],
  range: ["{0}–{1} of {2}", "第 {0}–{1} 行，共 {2} 行"],
  none: ["No row matches.", "没有符合条件的行。"],
  previous: ["Previous", "上一页"],
  next: ["Next", "下一页"],
});

export interface Field<Row> {
  title: string;
  /** What is sorted and searched. */
  value: (row: Row) => Cell;
  /** What is shown, if not the value. */
  show?: (row: Row) => Child;
  isNumber?: boolean;
}

/** The reader's choices. Keep one for as long as they should last. */
export interface TableState {
  search: string;
  page: number;
  sort?: { field: number; direction: 1 | -1 };
}

export function tableState(): TableState {
  return { search: "", page: 0 };
}

const collator = new Intl.Collator("en", { numeric: true });

function compare(a: Cell, b: Cell, direction: number): number {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  return direction * (typeof a === "number" && typeof b === "number" ? a - b : collator.compare(String(a), String(b)));
}

function chosenRows<Row>(rows: readonly Row[], fields: readonly Field<Row>[], { search, sort }: TableState): Row[] {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const has = (row: Row, word: string) =>
    fields.some((field) =>
      String(field.value(row) ?? "")
        .toLowerCase()
        .includes(word),
    );
  const found = rows.filter((row) => words.every((word) => has(row, word)));
  const field = sort && fields[sort.field];
  return field ? found.sort((a, b) => compare(field.value(a), field.value(b), sort.direction)) : found;
}

function bodyRows<Row>(rows: readonly Row[], fields: readonly Field<Row>[]): HTMLElement[] {
  const cell = (row: Row, { value, show, isNumber }: Field<Row>) =>
    h(
      "td",
      { class: isNumber ? "number" : null, "data-value": isNumber ? value(row) : null },
      show ? show(row) : value(row),
    );
  return rows.map((row) =>
    h(
      "tr",
      null,
      fields.map((field) => cell(row, field)),
    ),
  );
}

function scroller(label: string, head: HTMLElement, body: HTMLElement): HTMLElement {
  const table = h("table", { "aria-label": label }, h("thead", null, head), body);
  return h("div", { class: "table", tabindex: 0, role: "group", "aria-label": label }, table);
}

/** All rows, with no controls. */
export function plainTable<Row>(label: string, rows: readonly Row[], fields: readonly Field<Row>[]): HTMLElement {
  const titles = fields.map(({ title, isNumber }) =>
    h("th", { scope: "col", class: isNumber ? "number" : null }, title),
  );
  return scroller(label, h("tr", null, titles), h("tbody", null, bodyRows(rows, fields)));
}

export function dataTable<Row>(
  label: string,
  rows: readonly Row[],
  fields: readonly Field<Row>[],
  state: TableState,
  pageSize = 20,
): HTMLElement {
  const head = h("tr");
  const body = h("tbody");
  const status = h("span", { class: "muted small", role: "status" });
  const turn = (by: number, text: string) => h("button", { onclick: () => change({ page: state.page + by }) }, text);
  const [previous, next] = [turn(-1, say("previous")), turn(1, say("next"))];
  const search = h("input", {
    type: "search",
    value: state.search,
    placeholder: say("search"),
    "aria-label": say("searchIn", label),
    "data-key": `search:${label}`,
    oninput: () => change({ search: search.value, page: 0 }),
  });

  function title({ title, isNumber }: Field<Row>, field: number): HTMLElement {
    const now = state.sort?.field === field ? state.sort.direction : undefined;
    const direction = (now ? now < 0 : !isNumber) ? 1 : -1;
    const sort = () => change({ sort: { field, direction }, page: 0 });
    return h(
      "th",
      { scope: "col", class: isNumber ? "number" : null, "aria-sort": now && (now > 0 ? "ascending" : "descending") },
      h("button", { "data-key": `sort:${field}`, onclick: sort }, title || "–"),
    );
  }

  function change(changes: Partial<TableState>): void {
    const found = chosenRows(rows, fields, Object.assign(state, changes));
    state.page = Math.max(0, Math.min(state.page, Math.ceil(found.length / pageSize) - 1));
    const first = state.page * pageSize;
    const shown = found.slice(first, first + pageSize);
    fill(head, fields.map(title));
    fill(body, bodyRows(shown, fields));
    fill(
      status,
      found.length ? say("range", count(first + 1), count(first + shown.length), count(found.length)) : say("none"),
    );
    previous.hidden = next.hidden = found.length <= pageSize;
    previous.disabled = first === 0;
    next.disabled = first + pageSize >= found.length;
  }

  change({});
  return h(
    "div",
    { class: "stack" },
    h("div", { class: "toolbar table-tools" }, search, status, previous, next),
    scroller(label, head, body),
  );
}
