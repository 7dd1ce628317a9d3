// Which ranks there are, and opening one: from this file, or from the server.
import { blockBytes, blockRows, hasBlock, once } from "../core/data";
import { served } from "../serve/client";
import { fetchWindow, RankTimeline } from "./rank";
import { readWindow, type TimeWindow } from "./window";

/** A row of the block that src/report/timeline/embed.c writes. */
export interface Entry {
  Rank: number;
  ClockOffsetNs: number | string | null;
  /** The costliest finding that names it. */
  Finding: number | null;
  IsHealthy: number;
  /** Why it could not be read. */
  Problem: string | null;
}

/** A large rank takes tens of megabytes. */
const MOST_KEPT = 6;

export const entries = once(() => new Map(blockRows<Entry>("timelines").map((entry) => [entry.Rank, entry])));
const opened = new Map<number, RankTimeline>();

export function isEmbedded(rank: number): boolean {
  return hasBlock(`timeline-${rank}.0`);
}

export function canOpen(rank: number): boolean {
  return isEmbedded(rank) || (served() && entries().has(rank));
}

/** Suspects first, costliest first. */
export const openable = once(() =>
  [...entries().values()]
    .filter(({ Rank }) => canOpen(Rank))
    .sort((a, b) => (a.Finding ?? Number.MAX_VALUE) - (b.Finding ?? Number.MAX_VALUE) || b.IsHealthy - a.IsHealthy),
);

function keep(rank: number, timeline: RankTimeline): RankTimeline {
  opened.delete(rank);
  opened.set(rank, timeline);
  for (const oldest of opened.keys()) if (opened.size > MOST_KEPT) opened.delete(oldest);
  return timeline;
}

function timelineOf(rank: number, whole: TimeWindow, closeUps: TimeWindow[] = []): RankTimeline {
  const offset = entries().get(rank)?.ClockOffsetNs ?? null;
  return new RankTimeline(rank, whole, offset === null ? null : BigInt(offset), closeUps);
}

function unpack(rank: number): RankTimeline | undefined {
  const windows: TimeWindow[] = [];
  for (let name; hasBlock((name = `timeline-${rank}.${windows.length}`));) windows.push(readWindow(blockBytes(name)));
  return windows[0] && timelineOf(rank, windows[0], windows.slice(1));
}

/** Nothing if it must be fetched first, or if its blocks are damaged, which is then its entry's problem. */
export function atHand(rank: number): RankTimeline | undefined {
  try {
    const timeline = opened.get(rank) ?? unpack(rank);
    return timeline && keep(rank, timeline);
  } catch (error) {
    const entry = entries().get(rank);
    if (entry) entry.Problem = (error as Error).message;
    return undefined;
  }
}

export async function fetchRank(rank: number, signal: AbortSignal): Promise<void> {
  keep(rank, timelineOf(rank, await fetchWindow({ rank }, signal)));
}
