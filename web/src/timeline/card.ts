// What is known of one mark: as a card for the eye, and as a sentence for a screen reader.
import { classColour, className } from "../core/classes";
import { type Child, h } from "../core/dom";
import { count, duration } from "../core/format";
import { swatch } from "../widgets/controls";
import { isOnHost } from "./lanes";
import { nameOf } from "./lines";
import { busyIn } from "./marks";
import type { RankTimeline } from "./rank";
import { rankLabel } from "./roles";
import type { Hit, Scene } from "./scene";
import { momentText } from "./viewport";
import { detailOf, eventsIn } from "./window";
import { layerName, say } from "./words";

const FRAMES_SHOWN = 6;

type Fact = [term: string, shown: string | null, exact?: number];

function describe(scene: Scene, hit: Hit) {
  const rank = scene.ranks[hit.slot] as RankTimeline;
  const row = rank.whole.rows.get(hit.row.key) ?? hit.row;
  const events = eventsIn(hit.row, hit.index);
  const detail = events > 1 ? undefined : detailOf(hit.window, hit.row, hit.index);
  const [start, busy] = [hit.start - scene.extent.start, busyIn(hit.row.marks, hit.index)];
  const timed = (term: string, ns: number): Fact => [term, duration(ns), ns];
  const own: Fact[] = [
    [say("start"), momentText(start, start < 1e6 ? 1 : 1000), start],
    ...(detail
      ? ([
          timed(say("duration"), hit.end - hit.start),
          [say("type"), detail.type],
          [say("shapes"), detail.shapes],
          [say(isOnHost(row) ? "thread" : "stream"), detail.lane === null ? null : String(detail.lane)],
          [say("group"), detail.group],
        ] as Fact[])
      : ([[say("bundled"), count(events), events], timed(say("bundleTotal"), busy)] as Fact[])),
  ];
  const all: Fact[] = [
    [say("count"), count(row.count), row.count],
    timed(say("total"), row.total_ns),
    timed(say("mean"), row.total_ns / row.count),
    timed(say("p95"), row.p95_ns),
  ];
  const origin = [rankLabel(rank.rank), layerName(row.layer), className(row.class)].join(" · ");
  return { name: detail?.label ?? nameOf(row), origin, own, all, frames: detail?.stack?.split("\n") ?? [] };
}

function factList(facts: readonly Fact[], kind: string): HTMLElement {
  const known = facts.filter(([, shown]) => shown !== null);
  const pair = ([term, shown, exact]: Fact) =>
    h("div", null, h("dt", null, term), h("dd", { "data-value": exact }, shown));
  return h("dl", { class: kind }, known.map(pair));
}

/** A card that is pinned has the whole stack. */
export function cardOf(scene: Scene, hit: Hit, isPinned: boolean): Child {
  const { name, origin, own, all, frames } = describe(scene, hit);
  const shown = isPinned ? frames : frames.slice(0, FRAMES_SHOWN);
  // A frame's folders say least, and take most of the room.
  const frame = (line: string) => h("li", { title: line }, line.replace(/^.*\/(?=[^/]+\/[^/]+$)/, "…/"));
  return [
    h("p", { class: "name" }, swatch(classColour(hit.row.class)), name),
    h("p", { class: "muted" }, origin),
    factList(own, "facts"),
    factList(all, "figures"),
    frames.length > 0 && h("ol", { "aria-label": say("stack"), tabindex: isPinned ? 0 : null }, shown.map(frame)),
    frames.length > shown.length && h("p", { class: "muted" }, say("moreFrames", frames.length - shown.length)),
  ];
}

export function spoken(scene: Scene, hit: Hit): string {
  const { name, origin, own } = describe(scene, hit);
  return [name, ...own.flatMap(([term, shown]) => (shown === null ? [] : `${term} ${shown}`)), origin].join(", ");
}
