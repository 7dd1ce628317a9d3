// The part of the canvas that does not scroll: the ruler, the steps, and each rank's lanes.
import type { Bar, BarPainter } from "./bars";
import { roleOf } from "./roles";
import { coatsOf, isRecorded } from "./lanes";
import { RULER, STEPS } from "./layout";
import type { Pen } from "./pen";
import { gutterOf, nsPerPixel, type Scene, sourceOf, xOf } from "./scene";
import { momentText, tickStep } from "./viewport";
import { say } from "./words";

const TICK_PIXELS = 110;

export function paintRuler(pen: Pen, scene: Scene): void {
  const { view, extent } = scene;
  const step = tickStep(TICK_PIXELS * nsPerPixel(scene));
  for (let n = Math.ceil((view.start - extent.start) / step); extent.start + n * step < view.end; n++) {
    const x = Math.round(xOf(scene, extent.start + n * step));
    const label = n ? momentText(n * step, step, view.end - extent.start) : "0";
    pen.box(pen.colours.line, x, 6, 1, scene.height, 0.7);
    if (x + 8 + 7 * label.length > scene.width) continue;
    pen.text(label, x + 5, RULER / 2, { colour: pen.colours.muted, size: 11 });
  }
}

export function paintSteps(pen: Pen, scene: Scene): void {
  const { colours } = pen;
  const steps = scene.ranks[0]?.steps ?? [];
  for (const { step, start, end } of steps) {
    const [left, right] = [Math.max(xOf(scene, start), gutterOf(scene)), Math.min(xOf(scene, end), scene.width)];
    if (right <= left) continue;
    pen.box(colours["accent-soft"], left, RULER + 1, Math.max(right - left - 1, 0.5), STEPS - 3);
    const label = right - left > 70 ? say("step", step) : right - left > 30 ? String(step) : "";
    pen.text(label, (left + right) / 2, RULER + STEPS / 2 - 1, { colour: colours.accent, size: 11, align: "center" });
  }
  const style = { colour: colours.muted, size: 11, align: "right" } as const;
  pen.text(say(steps.length ? "steps" : "noSteps"), gutterOf(scene) - 10, RULER + STEPS / 2 - 1, style);
}

export function paintLanes(pen: Pen, painter: BarPainter, scene: Scene): void {
  const { colours } = pen;
  const gutter = gutterOf(scene);
  const bars: Bar[] = [];
  for (const { lane, slot, top, height } of scene.layout.lanes) {
    const { window, shift } = sourceOf(scene, slot);
    const rank = scene.ranks[slot]?.rank ?? 0;
    pen.box(colours.raised, gutter, top + 1, scene.width - gutter, height - 2, 0.6);
    pen.text(say(lane), gutter - 10, top + height / 2, { colour: colours.muted, size: 11, align: "right" });
    if (!isRecorded(window, lane))
      pen.text(say("notRecorded"), gutter + 6, top + height / 2, { colour: colours.muted, size: 10.5 });
    const role = roleOf(rank);
    if (lane === "host") pen.text(say("rank", rank), 10, top + height / 2 + 2, { size: 13, isBold: true });
    if (lane === "device" && role) {
      const colour = role === "suspect" ? colours.high : colours.muted;
      pen.text(say(role), 10, top + height / 2 + 3, { colour, size: 11 });
    }
    const shown = coatsOf(window)[lane].filter(([opClass]) => scene.classes.includes(opClass));
    bars.push({ coats: shown.map(([each, marks]) => [colours[each], marks]), shift, top: top + 1, height: height - 2 });
  }
  painter.paint(pen.context, scene, bars);
}
