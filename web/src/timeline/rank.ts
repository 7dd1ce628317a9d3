// One rank's timeline on the common clock, with finer windows of it from the file or the server.
import { fetchTimeline } from "../serve/client";
import type { Span } from "./marks";
import { readWindow, type TimeWindow } from "./window";

export async function fetchWindow(parameters: Record<string, string | number>, signal?: AbortSignal) {
  const response = await fetchTimeline(parameters, signal);
  if (response.ok) return readWindow(new Uint8Array(await response.arrayBuffer()));
  const body = (await response.json().catch(() => null)) as { error?: { message?: string } } | null;
  throw new Error(body?.error?.message ?? `HTTP ${response.status}`);
}

/** The common clock counts from the first rank that was opened, so that its times fit a double. */
let epoch: bigint | undefined;

export class RankTimeline {
  /** The common clock's 0, on this rank's own. */
  private readonly zero: bigint;
  private fetched?: TimeWindow;

  /** `offsetNs` is how far its clock is ahead; null if unknown. */
  constructor(
    readonly rank: number,
    readonly whole: TimeWindow,
    readonly offsetNs: bigint | null,
    private readonly closeUps: readonly TimeWindow[],
  ) {
    epoch ??= BigInt(whole.origin_ns) - (offsetNs ?? 0n);
    this.zero = epoch + (offsetNs ?? 0n);
  }

  common(ownNs: bigint): number {
    return Number(ownNs - this.zero);
  }

  /** What to add to a window's times to put them on the common clock. */
  shiftOf(window: TimeWindow): number {
    return this.common(BigInt(window.origin_ns));
  }

  get span(): Span {
    const start = this.shiftOf(this.whole);
    return { start, end: start + this.whole.length_ns };
  }

  get steps(): (Span & { step: number })[] {
    const shift = this.shiftOf(this.whole);
    return this.whole.steps.map(({ step, start_ns, end_ns }) => ({
      step,
      start: start_ns + shift,
      end: end_ns + shift,
    }));
  }

  /** Whether it has all of this rank's events in the view. */
  private covers(window: TimeWindow, { start, end }: Span): boolean {
    const shift = this.shiftOf(window);
    return (
      (!window.start_ns || window.start_ns + shift <= start) &&
      (window.end_ns === window.length_ns || end <= window.end_ns + shift)
    );
  }

  /** The most detailed window at hand that holds all of the view. */
  windowFor(view: Span): TimeWindow {
    let best = this.whole;
    for (const window of [...this.closeUps, this.fetched])
      if (window && window.cell_ns < best.cell_ns && this.covers(window, view)) best = window;
    return best;
  }

  /** Whether the server would have much more to show: the view has bundles, and is a small part of their window. */
  wantsDetail(view: Span): boolean {
    const isClose = (window?: TimeWindow) =>
      window && this.covers(window, view) && (view.end - view.start) * 2.5 >= window.end_ns - window.start_ns;
    return this.windowFor(view).cell_ns > 0 && !isClose(this.whole) && !isClose(this.fetched);
  }

  /** Loads half a view more on each side, so that a short pan needs nothing new. */
  async loadDetail(view: Span, signal: AbortSignal): Promise<void> {
    const margin = (view.end - view.start) / 2;
    const own = (time: number) => String(this.zero + BigInt(time));
    const [start, end] = [own(Math.floor(view.start - margin)), own(Math.ceil(view.end + margin))];
    this.fetched = await fetchWindow({ rank: this.rank, start_ns: start, end_ns: end }, signal);
  }
}
