// The cursor that plays through time. It crosses the view in a fixed time, so zooming in slows it down.
import { h } from "../core/dom";
import { preferences } from "../core/preferences";
import type { Stage } from "./stage";
import { lengthOf, panned } from "./viewport";
import { say } from "./words";

const CROSSING_MS = 10_000;
/** With animation off it does not glide, but jumps this often. */
const JUMP_MS = 1000;

export class Player {
  readonly button = h(
    "button",
    { class: "timeline-play", "data-key": "play", onclick: () => this.toggle() },
    say("play"),
  );
  private cancel?: () => void;

  constructor(
    private readonly stage: Stage,
    signal: AbortSignal,
  ) {
    signal.addEventListener("abort", () => this.stop());
  }

  toggle(): void {
    if (this.cancel) return this.stop();
    const { cursor, view } = this.stage.scene;
    if (cursor === undefined || cursor < view.start || cursor >= view.end) this.stage.change({ cursor: view.start });
    this.button.textContent = say("pause");
    if (preferences.value.motion === "on") return this.glide(performance.now());
    const timer = setInterval(() => this.advance(JUMP_MS), JUMP_MS);
    this.cancel = () => clearInterval(timer);
  }

  stop(): void {
    this.cancel?.();
    this.cancel = undefined;
    this.button.textContent = say("play");
  }

  private glide(before: number): void {
    const frame = requestAnimationFrame((now) => {
      this.glide(now);
      this.advance(Math.min(Math.max(now - before, 0), JUMP_MS));
    });
    this.cancel = () => cancelAnimationFrame(frame);
  }

  /** At the view's edge it turns the page. */
  private advance(ms: number): void {
    const { view, extent, cursor = view.start } = this.stage.scene;
    const next = Math.min(cursor + (lengthOf(view) * ms) / CROSSING_MS, extent.end);
    if (cursor <= view.end && next > view.end) this.stage.look(panned(view, 1));
    this.stage.change({ cursor: next });
    if (next === extent.end) this.stop();
  }
}
