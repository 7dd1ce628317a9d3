// The operators that are shown, each with its row on each rank, filtered and in order.
import type { Filter } from "../core/filter";
import { count, duration } from "../core/format";
import { isOnHost } from "./lanes";
import type { RankTimeline } from "./rank";
import type { Row } from "./window";
import { say } from "./words";

export const ORDERS = ["total", "count", "name", "longest"] as const;
export type Order = (typeof ORDERS)[number];
export type Side = "both" | "device" | "host";

export interface Line {
  /** Its row on the first rank that has one. */
  model: Row;
  rows: (Row | undefined)[];
}

export function nameOf(row: Row): string {
  return row.name ?? say("rest");
}

/** What the page's filter calls it. A collective's type ends in an underscore. */
export function operatorOf({ type, name, layer }: Row): string | undefined {
  return type ?? (name === null ? undefined : layer === "collective" ? `${name}_` : name);
}

function figureOf(row: Row | undefined, order: Order): number {
  return !row ? 0 : order === "count" ? row.count : order === "longest" ? row.longest_ns : row.total_ns;
}

/** The figure beside a row: the one that the rows are sorted by, or their total. */
export function figureText(row: Row | undefined, order: Order): string {
  return (order === "count" ? count : duration)(row ? figureOf(row, order) : null);
}

const collator = new Intl.Collator("en", { numeric: true });

/** They are sorted by the first rank's figures, and then by the second's. */
export function linesOf(ranks: readonly RankTimeline[], order: Order, side: Side, { classes, operator }: Filter) {
  const models = new Map([...ranks].reverse().flatMap((rank) => [...rank.whole.rows]));
  const isShown = (row: Row) =>
    (side === "both" || isOnHost(row) === (side === "host")) &&
    (classes?.includes(row.class) ?? true) &&
    (operator === undefined || operator === operatorOf(row) || operator === row.name);
  const by = (a: Line, b: Line, rank: number) =>
    order === "name" ? 0 : figureOf(b.rows[rank], order) - figureOf(a.rows[rank], order);
  return [...models.values()]
    .filter(isShown)
    .map((model): Line => ({ model, rows: ranks.map((rank) => rank.whole.rows.get(model.key)) }))
    .sort((a, b) => by(a, b, 0) || by(a, b, 1) || collator.compare(nameOf(a.model), nameOf(b.model)));
}
