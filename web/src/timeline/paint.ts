// Painting a scene on a canvas.
import { BarPainter } from "./bars";
import { RULER } from "./layout";
import { paintLanes, paintRuler, paintSteps } from "./paint-head";
import { paintList } from "./paint-list";
import { Pen } from "./pen";
import { gutterOf, nsPerPixel, type Scene, xOf } from "./scene";
import { momentText } from "./viewport";
import { say } from "./words";

function paintEvidence(pen: Pen, scene: Scene): void {
  if (!scene.evidence) return;
  const [left, right] = [Math.max(xOf(scene, scene.evidence.start), 0), xOf(scene, scene.evidence.end)];
  const width = Math.max(Math.min(right, scene.width + 2) - left, 1);
  if (right < gutterOf(scene)) return;
  for (const x of [left, left + width]) pen.box(pen.colours.high, Math.round(x), 3, 1, scene.height);
  paintFlag(pen, scene, say("evidence"), Math.max(left, gutterOf(scene)), pen.colours.high);
}

/** Under the bars, whose colours it must not change. */
function shadeEvidence(pen: Pen, scene: Scene): void {
  if (!scene.evidence) return;
  const left = Math.max(xOf(scene, scene.evidence.start), gutterOf(scene));
  const right = Math.min(xOf(scene, scene.evidence.end), scene.width);
  if (right > left) pen.box(pen.colours.high, left, RULER, right - left, scene.height, 0.06);
}

function paintFlag(pen: Pen, scene: Scene, label: string, x: number, colour: string): void {
  if (x < gutterOf(scene) || x > scene.width) return;
  const width = pen.widthOf(label, 11) + 14;
  const left = Math.min(Math.round(x), scene.width - width);
  pen.box(colour, left, 3, width, RULER - 6);
  pen.text(label, left + width / 2, RULER / 2, { colour: pen.colours.surface, size: 11, align: "center" });
}

function paintCursor(pen: Pen, scene: Scene): void {
  if (scene.cursor === undefined) return;
  const x = xOf(scene, scene.cursor);
  pen.box(pen.colours.text, Math.round(x), 3, 1.5, scene.height);
  paintFlag(pen, scene, momentText(scene.cursor - scene.extent.start, nsPerPixel(scene)), x, pen.colours.text);
}

/** It keeps the theme's colours as they are now. */
export function painterFor(canvas: HTMLCanvasElement): (scene: Scene, scale: number) => void {
  const pen = new Pen(canvas.getContext("2d", { alpha: false }) as CanvasRenderingContext2D);
  const [lanes, rows] = [new BarPainter(), new BarPainter()];
  return (scene, scale) => {
    const { width, height, layout } = scene;
    const gutter = gutterOf(scene);
    const size = { width: Math.round(width * scale), height: Math.round(height * scale) };
    if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
    pen.context.setTransform(scale, 0, 0, scale, 0, 0);
    pen.box(pen.colours.surface, 0, 0, width, height);
    shadeEvidence(pen, scene);
    paintRuler(pen, scene);
    paintSteps(pen, scene);
    paintLanes(pen, lanes, scene);
    pen.clipped(0, layout.listTop, width, height, () => paintList(pen, rows, scene));
    pen.box(pen.colours.line, 0, layout.listTop - 1, width, 1);
    pen.box(pen.colours.line, gutter - 1, 0, 1, height);
    pen.clipped(gutter, 0, width, height, () => {
      paintEvidence(pen, scene);
      paintCursor(pen, scene);
    });
  };
}
