// The canvas with its scroll bar and its card: it holds the scene, and paints it once a frame after any change.
import { fill, h } from "../core/dom";
import { cardOf } from "./card";
import { barOf, type LineBand } from "./layout";
import type { Span } from "./marks";
import { painterFor } from "./paint";
import { gutterOf, type Hit, type Scene, xOf } from "./scene";
import { within } from "./viewport";
import { say } from "./words";

const CARD_GAP = 14;

export class Stage {
  readonly canvas = h("canvas", {
    tabindex: 0,
    role: "application",
    "aria-label": say("canvas"),
    "aria-describedby": "timeline-keys",
    "data-key": "timeline",
  });
  private readonly card = h("div", { class: "timeline-card", hidden: true });
  private readonly voice = h("p", { class: "unseen", role: "status" });
  private readonly spacer = h("div");
  private readonly scroller = h("div", { class: "timeline-scroller" }, this.canvas, this.spacer);
  readonly element = h("div", { class: "timeline-stage" }, this.scroller, this.card, this.voice);
  /** A pinned card stays while the pointer moves on. */
  isPinned = false;
  private readonly painter = painterFor(this.canvas);
  private frame = 0;

  /** `painted` is called after each frame. */
  constructor(
    public scene: Scene,
    private readonly painted: () => void,
    signal: AbortSignal,
  ) {
    const observer = new ResizeObserver(() => this.change({}));
    observer.observe(this.scroller);
    this.scroller.addEventListener("scroll", () => this.change({}));
    signal.addEventListener("abort", () => {
      observer.disconnect();
      cancelAnimationFrame(this.frame);
    });
  }

  change(change: Partial<Scene>): void {
    this.scene = { ...this.scene, ...change };
    this.scene.view = within(this.scene.view, this.scene.extent);
    this.frame ||= requestAnimationFrame(() => this.paint());
  }

  look(view: Span): void {
    this.showCard(undefined);
    this.change({ view });
  }

  scrollBy(pixels: number): void {
    this.scroller.scrollTop += pixels;
  }

  scrollTo({ top, height }: Pick<LineBand, "top" | "height">): void {
    const room = this.scene.height - this.scene.layout.listTop;
    this.scroller.scrollTop = Math.min(Math.max(this.scroller.scrollTop, top + height - room), top);
  }

  announce(words: string): void {
    this.voice.textContent = words;
  }

  /** Beside `place`, or else beside the mark in the row that has the focus. */
  showCard(hit: Hit | undefined, place?: { x: number; y: number }, isPinned = false): void {
    if (!hit && !this.scene.hit) return;
    this.change({ hit });
    this.isPinned = isPinned && hit !== undefined;
    this.card.hidden = !hit;
    this.card.classList.toggle("pinned", this.isPinned);
    if (!hit) return;
    fill(this.card, cardOf(this.scene, hit, isPinned));
    const { x, y } = place ?? this.placeOf(hit);
    const { offsetWidth: width, offsetHeight: height } = this.card;
    const left = x + CARD_GAP + width > this.scene.width ? x - CARD_GAP - width : x + CARD_GAP;
    const top = y + CARD_GAP + height > this.scene.height ? y - CARD_GAP - height : y + CARD_GAP;
    this.card.style.translate = `${Math.round(Math.max(left, 0))}px ${Math.round(Math.max(top, 0))}px`;
  }

  paint(): void {
    cancelAnimationFrame(this.frame);
    this.frame = 0;
    const { scene, scroller } = this;
    const needed = scene.layout.listTop + Math.max(scene.layout.listHeight, 80);
    this.element.style.setProperty("--needed", `${needed}px`);
    Object.assign(scene, { width: scroller.clientWidth, height: scroller.clientHeight });
    if (!scene.width) return;
    this.canvas.style.height = `${scene.height}px`;
    this.spacer.style.height = `${Math.max(needed - scene.height, 0)}px`;
    scene.scroll = Math.round(scroller.scrollTop);
    this.painter(scene, devicePixelRatio);
    this.painted();
  }

  private placeOf(hit: Hit): { x: number; y: number } {
    const { scene } = this;
    const bar = scene.focus && barOf(scene.focus.band, hit.slot);
    const x = Math.min(Math.max(xOf(scene, hit.start), gutterOf(scene)), scene.width);
    return { x, y: scene.layout.listTop - this.scroller.scrollTop + (bar ? bar.top + bar.height / 2 : 0) };
  }
}
