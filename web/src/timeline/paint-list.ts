// The part of the canvas that scrolls: a line for each operator, with a bar for each rank.
import { count, duration } from "../core/format";
import { inkOn } from "../core/theme";
import type { Bar, BarPainter } from "./bars";
import { type Band, barOf, type LineBand } from "./layout";
import { figureText, nameOf } from "./lines";
import { at, firstAtLeast, markAt } from "./marks";
import type { Pen } from "./pen";
import { gutterOf, nsPerPixel, type Scene, sourceOf, xOf } from "./scene";
import { eventsIn, type Row } from "./window";
import { layerName, say } from "./words";

const LABELLED_PIXELS = 52;
const FIGURE_PIXELS = 62;
const LAYER_PIXELS = 66;
/** A narrower one has room only for the names. */
const WIDE_GUTTER = 220;

type RowBar = Bar & { row: Row };

function barsOf(pen: Pen, scene: Scene, band: LineBand): RowBar[] {
  return scene.ranks.flatMap((_, slot): RowBar[] => {
    const { window, shift } = sourceOf(scene, slot);
    const row = band.line.rows[slot] && window.rows.get(band.line.model.key);
    return row
      ? [{ ...barOf(band, slot), row, shift, isParted: true, coats: [[pen.colours[row.class], row.marks]] }]
      : [];
  });
}

function paintName(pen: Pen, scene: Scene, band: LineBand, isRunning: boolean): void {
  const { colours } = pen;
  const { model, rows } = band.line;
  const gutter = gutterOf(scene);
  const middle = band.top + band.height / 2;
  const isPair = rows.length > 1;
  const rankPixels = isPair ? 10 + 7 * Math.max(...scene.ranks.map(({ rank }) => String(rank).length)) : 0;
  const hasFigure = gutter >= WIDE_GUTTER;
  const right = gutter - 10 - rankPixels - (hasFigure ? FIGURE_PIXELS : 0);
  const hasLayer = !isPair && gutter > 280;
  const room = right - 24 - (hasLayer ? LAYER_PIXELS : 0);
  const small = { colour: colours.muted, size: 10.5, align: "right" } as const;
  pen.box(colours[model.class], 10, middle - (isPair ? 10 : 4), 8, 8);
  pen.text(nameOf(model), 24, isPair ? middle - 6 : middle, { room, ...(isRunning && { colour: colours.accent }) });
  if (isPair) pen.text(layerName(model.layer), 24, middle + 8, { ...small, align: "left" });
  if (hasLayer) pen.text(layerName(model.layer), right, middle, small);
  if (isRunning) pen.box(colours.accent, 0, band.top, 3, band.height);
  rows.forEach((row, slot) => {
    const { top, height } = barOf(band, slot);
    const style = { ...small, size: 11, colour: slot ? colours.muted : colours.text };
    if (hasFigure) pen.text(figureText(row, scene.order), gutter - 10 - rankPixels, top + height / 2, style);
    if (isPair) pen.text(String(scene.ranks[slot]?.rank), gutter - 8, top + height / 2, { ...small, size: 10 });
  });
}

/** A wide event says how long it lasted, and a wide bundle how many it holds. */
function paintLabels(pen: Pen, scene: Scene, { row, shift, top, height }: RowBar): void {
  const { marks } = row;
  const least = LABELLED_PIXELS * nsPerPixel(scene);
  const ink = inkOn(pen.colours[row.class]);
  for (let time = scene.view.start - shift; time < scene.view.end - shift; time += least) {
    const i = firstAtLeast(marks.reach, time);
    if (i === marks.length) return;
    const [start, end] = [at(marks.start, i), at(marks.end, i)];
    const left = Math.max(xOf(scene, start + shift), gutterOf(scene));
    if (Math.min(xOf(scene, end + shift), scene.width) - left < LABELLED_PIXELS) continue;
    const events = eventsIn(row, i);
    const style = { colour: events > 1 ? pen.colours.text : ink, size: 10 };
    pen.text(events > 1 ? `×${count(events)}` : duration(end - start), left + 4, top + height / 2, style);
    time = Math.max(time, end);
  }
}

function paintHeading(pen: Pen, scene: Scene, { top, height }: Band, title: string): void {
  const { colours } = pen;
  const middle = top + height / 2;
  const figure = say(scene.order === "name" ? "total" : scene.order);
  pen.box(colours.raised, 0, top, scene.width, height);
  pen.text(title, 10, middle, { isBold: true });
  if (gutterOf(scene) >= WIDE_GUTTER)
    pen.text(figure, gutterOf(scene) - 10, middle, { colour: colours.muted, size: 11, align: "right" });
}

function outlineHit(pen: Pen, scene: Scene, bands: readonly LineBand[]): void {
  const { hit } = scene;
  const band = bands.find(({ line }) => line.model.key === hit?.row.key);
  if (!hit || !band || hit.end < scene.view.start || hit.start > scene.view.end) return;
  const { top, height } = barOf(band, hit.slot);
  const [left, right] = [Math.max(xOf(scene, hit.start), gutterOf(scene)), Math.min(xOf(scene, hit.end), scene.width)];
  pen.context.strokeStyle = pen.colours.text;
  pen.context.lineWidth = 1.5;
  pen.context.strokeRect(left - 1, top - 1, right - left + 2, height + 2);
}

export function paintList(pen: Pen, painter: BarPainter, scene: Scene): void {
  const { colours } = pen;
  const { layout, scroll, cursor, focus, width } = scene;
  const isInSight = ({ top, height }: Band) => top + height > scroll && top < scroll + scene.height - layout.listTop;
  const bands = layout.lines.filter(isInSight);
  const bars: RowBar[] = [];
  pen.context.translate(0, layout.listTop - scroll);
  for (const band of bands) {
    const own = barsOf(pen, scene, band);
    if (focus?.band === band) {
      const { top, height } = barOf(band, focus.slot);
      pen.box(colours["accent-soft"], 0, band.top, gutterOf(scene), band.height);
      pen.box(colours["accent-soft"], 0, top - 1, width, height + 2);
    }
    pen.box(colours.line, 0, band.top + band.height - 1, width, 1, 0.7);
    const isRunning = cursor !== undefined && own.some(({ row, shift }) => markAt(row.marks, cursor - shift, 0) >= 0);
    paintName(pen, scene, band, isRunning);
    bars.push(...own);
  }
  painter.paint(pen.context, scene, bars);
  for (const bar of bars) paintLabels(pen, scene, bar);
  outlineHit(pen, scene, bands);
  for (const heading of layout.headings.filter(isInSight))
    paintHeading(pen, scene, heading, say(`${heading.section}Rows`, count(heading.count)));
  if (!layout.lines.length) pen.text(say("noRows"), width / 2, 40, { colour: colours.muted, align: "center" });
}
