// The keyboard: it reaches every row and every mark, and says each aloud.
import { count, duration } from "../core/format";
import { spoken } from "./card";
import { nameOf } from "./lines";
import { firstAtLeast } from "./marks";
import type { Player } from "./player";
import { rankLabel } from "./roles";
import { hitOf, sourceOf } from "./scene";
import type { Stage } from "./stage";
import { rangeText } from "./status";
import { around, lengthOf, panned, zoomed } from "./viewport";
import { say } from "./words";

const PAGE = 10;

function moveAndSay(stage: Stage, view: Stage["scene"]["view"]): void {
  stage.look(view);
  stage.announce(rangeText(stage.scene));
}

/** Around the chosen mark or the cursor if one is in sight, and else around the middle. */
export function zoomBy(stage: Stage, factor: number): void {
  const { view, hit, cursor } = stage.scene;
  const pivots = [hit && (hit.start + hit.end) / 2, cursor];
  const pivot = pivots.find((time) => time !== undefined && view.start <= time && time <= view.end);
  moveAndSay(stage, zoomed(view, pivot ?? (view.start + view.end) / 2, factor));
}

export function reset(stage: Stage): void {
  moveAndSay(stage, stage.scene.extent);
}

/** Through the bars: each line has one for each rank. */
function moveFocus(stage: Stage, by: number): void {
  const { layout, ranks, focus } = stage.scene;
  const from = focus ? layout.lines.indexOf(focus.band) * ranks.length + focus.slot + by : 0;
  const place = Math.min(Math.max(from, 0), layout.lines.length * ranks.length - 1);
  const [band, slot] = [layout.lines[Math.floor(place / ranks.length)], place % ranks.length];
  if (!band) return;
  const row = band.line.rows[slot];
  stage.showCard(undefined);
  stage.change({ focus: { band, slot } });
  stage.scrollTo(place < ranks.length ? { top: 0, height: 0 } : band);
  const rank = rankLabel(ranks[slot]?.rank ?? 0);
  stage.announce(say("rowAloud", nameOf(band.line.model), rank, count(row?.count ?? 0), duration(row?.total_ns ?? 0)));
}

/** To the next mark of the row that has the focus. With no such row, it pans. */
function moveAlong(stage: Stage, by: 1 | -1): void {
  const { scene } = stage;
  const { focus, hit, view } = scene;
  if (!focus) return moveAndSay(stage, panned(view, by / 5));
  const { window, shift } = sourceOf(scene, focus.slot);
  const row = window.rows.get(focus.band.line.model.key);
  if (!row) return stage.announce(say("noMore"));
  // A finer window may have come since the last mark was chosen.
  const from = hit ? hit.start + Number(by > 0) : by > 0 ? view.start : view.end;
  const index = hit?.row === row ? hit.index + by : firstAtLeast(row.marks.start, from - shift) - Number(by < 0);
  const next = hitOf(scene, focus.slot, row, index);
  if (!next) return stage.announce(say("noMore"));
  if (next.start < view.start || next.start > view.end)
    stage.look(panned(view, (next.start - view.start) / lengthOf(view) - 0.5));
  stage.showCard(next, undefined, true);
  stage.announce(spoken(stage.scene, next));
}

export function listenToKeys(stage: Stage, player: Player): void {
  const pan = (share: number) => () => moveAndSay(stage, panned(stage.scene.view, share));
  const bindings: [keys: string[], act: () => void][] = [
    [["w", "+", "="], () => zoomBy(stage, 2)],
    [["s", "-"], () => zoomBy(stage, 1 / 2)],
    [["a"], pan(-1 / 5)],
    [["d"], pan(1 / 5)],
    [["0", "home"], () => reset(stage)],
    [["arrowup"], () => moveFocus(stage, -1)],
    [["arrowdown"], () => moveFocus(stage, 1)],
    [["pageup"], () => moveFocus(stage, -PAGE * stage.scene.ranks.length)],
    [["pagedown"], () => moveFocus(stage, PAGE * stage.scene.ranks.length)],
    [["arrowleft"], () => moveAlong(stage, -1)],
    [["arrowright"], () => moveAlong(stage, 1)],
    [["enter"], () => stage.scene.hit && moveAndSay(stage, around(stage.scene.hit, 0.5))],
    [[" "], () => player.toggle()],
  ];
  stage.canvas.addEventListener("keydown", (event) => {
    const binding = bindings.find(([keys]) => keys.includes(event.key.toLowerCase()));
    if (!binding || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    binding[1]();
  });
  // With nothing chosen here, Esc goes on to clear the page's filter.
  stage.element.addEventListener("keydown", (event) => {
    const { hit, focus, cursor } = stage.scene;
    if (event.key !== "Escape" || (!hit && !focus && cursor === undefined)) return;
    event.preventDefault();
    player.stop();
    stage.canvas.focus();
    stage.showCard(undefined);
    stage.change({ focus: undefined, cursor: undefined });
  });
}
