// The sentences around the canvas: what is in sight, what runs at the cursor, and what the picture leaves out.
import { duration, count, ranges } from "../core/format";
import { served } from "../serve/client";
import { entries, isEmbedded } from "./catalog";
import { isRecorded, laneOf, LANES } from "./lanes";
import { nameOf } from "./lines";
import type { RankTimeline } from "./rank";
import { hitAmong, nsPerPixel, type Scene } from "./scene";
import { lengthOf, momentText } from "./viewport";
import { eventsIn } from "./window";
import { say } from "./words";

export function rangeText(scene: Scene): string {
  const { view, extent } = scene;
  const moment = (time: number) => momentText(time - extent.start, nsPerPixel(scene), view.end - extent.start);
  return say("range", moment(view.start), moment(view.end), duration(lengthOf(view)));
}

/** For each rank, the innermost event of each lane. A bundle has gaps, so it only may be running. */
export function cursorTexts(scene: Scene): string[] {
  const { cursor } = scene;
  if (cursor === undefined) return [];
  return scene.ranks.map(({ rank, whole }, slot) => {
    const lanes = LANES.filter((lane) => isRecorded(whole, lane)).map((lane) => {
      const hit = hitAmong(scene, slot, (row) => laneOf(row) === lane, cursor, 0);
      const name = !hit ? say("idle") : nameOf(hit.row) + (eventsIn(hit.row, hit.index) > 1 ? say("inBundle") : "");
      return say("labelled", say(lane), name);
    });
    return [say("rank", rank), ...lanes].join(" · ");
  });
}

function thinning(scene: Scene, timeline: RankTimeline): string {
  const window = timeline.windowFor(scene.view);
  const [events, marks] = [count(window.events), count(window.marks)];
  if (!window.cell_ns) return say(window === timeline.whole ? "whole" : "wholeHere", timeline.rank, events);
  return say(
    window === timeline.whole ? "thinned" : "thinnedHere",
    timeline.rank,
    events,
    marks,
    duration(window.cell_ns),
    duration(window.host_cell_ns),
  );
}

function clocks([first, second]: readonly RankTimeline[]): string[] {
  if (!first || !second) return [];
  if (first.offsetNs === null || second.offsetNs === null) return [say("clocksApart", first.rank, second.rank)];
  const ahead = Number(first.offsetNs - second.offsetNs);
  if (!ahead) return [say("clocksAgree")];
  const [early, late] = ahead > 0 ? [first, second] : [second, first];
  return [say("clocksCorrected", early.rank, duration(Math.abs(ahead)), late.rank)];
}

export function otherRanks(): string[] {
  const embedded = [...entries().keys()].filter(isEmbedded);
  return served() || embedded.length === entries().size
    ? []
    : [say(embedded.length > 1 ? "embedded" : "oneEmbedded", ranges(embedded)), say("otherRanks")];
}

export function remarks(scene: Scene): string[] {
  const hasBundles = scene.ranks.some((timeline) => timeline.windowFor(scene.view).cell_ns);
  return [
    ...clocks(scene.ranks),
    ...scene.ranks.map((timeline) => thinning(scene, timeline)),
    ...(hasBundles ? [say(served() ? "zoomForMore" : "serveForMore")] : []),
    ...scene.ranks.flatMap(({ rank, whole }) => whole.notes.map((note) => say("labelled", say("rank", rank), note))),
  ];
}
