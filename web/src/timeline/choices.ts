// What the reader has chosen, and the scene that follows from it and from the page's filter.
import { OP_CLASSES } from "../core/classes";
import { type Filter, filter } from "../core/filter";
import { Store } from "../core/store";
import { canOpen, entries, isEmbedded, openable } from "./catalog";
import { layOut } from "./layout";
import { linesOf, type Order, type Side } from "./lines";
import type { Span } from "./marks";
import type { RankTimeline } from "./rank";
import type { Scene } from "./scene";
import { around, within } from "./viewport";

interface Choices {
  order: Order;
  side: Side;
  /** The second rank; null for none. Until it is chosen, it is the healthy one. */
  beside?: number | null;
}

export const choices = new Store<Choices>({ order: "total", side: "both" });

/** The first may be a rank that cannot be opened. None if the page has no timeline and no rank is asked for. */
export function wantedRanks(): number[] {
  const { moment, ranks } = filter.value;
  const ready = openable().map(({ Rank }) => Rank);
  const first = moment?.rank ?? ranks?.find(canOpen) ?? ranks?.[0] ?? ready.find(isEmbedded) ?? ready[0];
  if (first === undefined) return [];
  const others = ready.filter((rank) => rank !== first);
  const usual = others.find((rank) => entries().get(rank)?.IsHealthy) ?? others.find(isEmbedded);
  const { beside = usual } = choices.value;
  const second = beside === first ? usual : beside;
  return second === undefined || second === null ? [first] : [first, second];
}

/** The time that the filter points to, on the first rank. */
function asked([first]: readonly RankTimeline[]): { evidence?: Span; view?: Span } {
  const { moment, step } = filter.value;
  if (first && moment) {
    const evidence = { start: first.common(moment.startNs), end: first.common(moment.endNs) };
    return { evidence, view: around(evidence, 0.25) };
  }
  const span = first?.steps.find((each) => each.step === step);
  return { view: span && around(span, 0.02) };
}

/** What the reader last looked at lasts until the filter points to another time. */
let last: { view: Span; under: Filter } | undefined;

export function remember({ view, extent }: Scene): void {
  last = view.start <= extent.start && view.end >= extent.end ? undefined : { view, under: filter.value };
}

/** A second click on the same evidence gives a new moment, and so leads back to it. */
function remembered(): Span | undefined {
  const { moment, step } = filter.value;
  return last && last.under.moment === moment && last.under.step === step ? last.view : undefined;
}

export function sceneOf(ranks: readonly RankTimeline[], isFresh = false): Scene {
  const { order, side } = choices.value;
  const spans = ranks.map(({ span }) => span);
  const extent = { start: Math.min(...spans.map(({ start }) => start)), end: Math.max(...spans.map(({ end }) => end)) };
  const { evidence, view: wanted = extent } = asked(ranks);
  // Cut rather than moved, so that it stays inside the evidence's close-up.
  const view = { start: Math.max(wanted.start, extent.start), end: Math.min(wanted.end, extent.end) };
  return {
    ranks,
    layout: layOut(linesOf(ranks, order, side, filter.value), ranks.length),
    order,
    classes: filter.value.classes ?? OP_CLASSES,
    extent,
    view: within((isFresh ? undefined : remembered()) ?? view, extent),
    evidence,
    focus: undefined,
    width: 0,
    height: 0,
    scroll: 0,
  };
}
