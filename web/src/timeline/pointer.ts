// The mouse and the finger: the wheel zooms at the pointer, a drag pans, and a click chooses.
import { toggle } from "../core/filter";
import { RULER, STEPS } from "./layout";
import { operatorOf } from "./lines";
import { focusAt, gutterOf, hitAt, nsPerPixel, timeAt } from "./scene";
import type { Stage } from "./stage";
import { around, lengthOf, panned, zoomed } from "./viewport";

const DRAG_PIXELS = 4;
const WHEEL_LINE_PIXELS = 30;

function placeOf({ offsetX, offsetY }: MouseEvent) {
  return { x: offsetX, y: offsetY };
}

/** Over the names, the wheel scrolls as usual. */
function onWheel(stage: Stage, event: WheelEvent): void {
  const { scene } = stage;
  if (event.offsetX < gutterOf(scene)) return;
  event.preventDefault();
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PIXELS;
  const [across, down] = [event.deltaX * unit, event.deltaY * unit];
  if (event.shiftKey || Math.abs(across) > Math.abs(down))
    stage.look(panned(scene.view, ((across || down) * nsPerPixel(scene)) / lengthOf(scene.view)));
  else stage.look(zoomed(scene.view, timeAt(scene, event.offsetX), 2 ** (-down / (event.ctrlKey ? 60 : 240))));
}

function onClick(stage: Stage, event: MouseEvent): void {
  const { scene } = stage;
  const { x, y } = placeOf(event);
  const time = timeAt(scene, x);
  if (x < gutterOf(scene)) {
    const row = focusAt(scene, y)?.band.line.model;
    if (row && operatorOf(row)) toggle("operator", operatorOf(row));
  } else if (y < RULER) {
    stage.change({ cursor: time });
  } else if (y < RULER + STEPS) {
    const step = scene.ranks[0]?.steps.find(({ start, end }) => start <= time && time < end);
    if (step) toggle("step", step.step);
  } else {
    const hit = hitAt(scene, x, y);
    stage.change({ focus: hit && focusAt(scene, y) });
    stage.showCard(hit, { x, y }, true);
  }
}

function onHover(stage: Stage, event: PointerEvent): void {
  const { scene, canvas } = stage;
  const { x, y } = placeOf(event);
  const named = x < gutterOf(scene) ? focusAt(scene, y)?.band.line.model : undefined;
  const hit = hitAt(scene, x, y);
  canvas.title = named?.name ?? "";
  canvas.style.cursor = named || hit ? "pointer" : x < gutterOf(scene) ? "" : y < RULER + STEPS ? "pointer" : "grab";
  if (!stage.isPinned) stage.showCard(hit, { x, y });
}

export function listenToPointer(stage: Stage): void {
  const { canvas } = stage;
  let held: { x: number; y: number; isDrag: boolean; isOnRuler: boolean } | undefined;
  canvas.addEventListener("wheel", (event) => onWheel(stage, event), { passive: false });
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button || !event.isPrimary) return;
    held = { ...placeOf(event), isDrag: false, isOnRuler: event.offsetY < RULER };
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!held) return onHover(stage, event);
    const { scene } = stage;
    const { x, y } = placeOf(event);
    if (!event.isPrimary || (!held.isDrag && Math.hypot(x - held.x, y - held.y) < DRAG_PIXELS)) return;
    if (held.isOnRuler) {
      stage.change({ cursor: Math.min(Math.max(timeAt(scene, x), scene.view.start), scene.view.end) });
    } else {
      canvas.style.cursor = "grabbing";
      stage.look(panned(scene.view, ((held.x - x) * nsPerPixel(scene)) / lengthOf(scene.view)));
      stage.scrollBy(held.y - y);
    }
    held = { ...held, x, y, isDrag: true };
  });
  canvas.addEventListener("pointerup", (event) => {
    if (held && !held.isDrag) onClick(stage, event);
    held = undefined;
    canvas.style.cursor = "";
  });
  canvas.addEventListener("pointercancel", () => (held = undefined));
  canvas.addEventListener("pointerleave", () => stage.isPinned || stage.showCard(undefined));
  canvas.addEventListener("dblclick", (event) => {
    const hit = hitAt(stage.scene, event.offsetX, event.offsetY);
    if (hit) stage.look(around(hit, 0.5));
  });
}
