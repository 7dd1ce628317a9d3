// The canvas with all that belongs to it, for ranks that are open.
import { download, fill, h } from "../core/dom";
import { served } from "../serve/client";
import { remember, sceneOf } from "./choices";
import { legend, rowControls } from "./controls";
import { DetailLoader } from "./detail";
import { listenToKeys, reset, zoomBy } from "./keys";
import { pictureOf } from "./picture";
import { Player } from "./player";
import { listenToPointer } from "./pointer";
import type { RankTimeline } from "./rank";
import { gutterOf } from "./scene";
import { Stage } from "./stage";
import { cursorTexts, otherRanks, rangeText, remarks } from "./status";
import { say } from "./words";

/** It leaves the element alone if nothing has changed, since this runs in every frame. */
function showLines(element: HTMLElement, tag: "p" | "li", lines: readonly string[]): void {
  if (element.textContent === lines.join("")) return;
  fill(
    element,
    lines.map((line) => h(tag, null, line)),
  );
}

export class Panel {
  readonly element: HTMLElement;
  readonly stage: Stage;
  private readonly rowBar = h("div", { class: "toolbar" });
  private readonly range = h("span", { class: "timeline-range muted" });
  private readonly atCursor = h("div", { class: "timeline-cursor small" });
  private readonly remarks = h("ul", { class: "timeline-remarks muted small" });
  private readonly otherRanks = otherRanks();
  private readonly loader?: DetailLoader;

  constructor(ranks: readonly RankTimeline[], signal: AbortSignal) {
    const stage = (this.stage = new Stage(sceneOf(ranks), () => this.painted(), signal));
    const player = new Player(stage, signal);
    this.loader = served() ? new DetailLoader(stage, signal) : undefined;
    stage.element.append(this.range);
    listenToPointer(stage);
    listenToKeys(stage, player);
    const button = (key: "zoomIn" | "zoomOut" | "reset" | "save", onclick: () => void, sign?: string) =>
      h(
        "button",
        { "data-key": key, "aria-label": sign && say(key), title: sign && say(key), onclick },
        sign ?? say(key),
      );
    const buttons = h(
      "div",
      { class: "timeline-buttons" },
      button("zoomOut", () => zoomBy(stage, 1 / 2), "−"),
      button("zoomIn", () => zoomBy(stage, 2), "+"),
      button("reset", () => reset(stage)),
      player.button,
      button("save", () => download("timeline.png", pictureOf(stage.scene).toDataURL())),
    );
    this.element = h(
      "div",
      { class: "stack timeline-panel" },
      h("div", { class: "timeline-bar" }, this.rowBar, buttons),
      stage.element,
      this.atCursor,
      this.remarks,
      h("p", { id: "timeline-keys", class: "muted small" }, say("howTo")),
    );
  }

  /** After a change of ranks, choices or filter. The panel must be in the document. */
  show(ranks: readonly RankTimeline[]): void {
    fill(this.rowBar, rowControls(), legend(ranks));
    this.stage.showCard(undefined);
    this.stage.change(sceneOf(ranks));
    this.stage.scrollTo({ top: 0, height: 0 });
    this.stage.paint();
  }

  private painted(): void {
    const { scene, canvas } = this.stage;
    const { loader } = this;
    remember(scene);
    loader?.follow();
    const loading = loader?.problem ? [say("noDetail", loader.problem)] : [];
    this.range.textContent = loader?.isLoading ? say("loadingDetail") : rangeText(scene);
    this.range.dataset.start = String(scene.view.start - scene.extent.start);
    this.range.dataset.end = String(scene.view.end - scene.extent.start);
    this.range.style.maxWidth = `${gutterOf(scene) - 14}px`;
    canvas.ariaBusy = String(loader?.isLoading ?? false);
    showLines(this.atCursor, "p", cursorTexts(scene));
    showLines(this.remarks, "li", [...loading, ...remarks(scene), ...this.otherRanks]);
  }
}
