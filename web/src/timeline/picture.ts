// The timeline as a picture that stands alone, with its legend: for a PNG file and for paper.
import { className } from "../core/classes";
import { h } from "../core/dom";
import { classesIn } from "./controls";
import { painterFor } from "./paint";
import { Pen } from "./pen";
import type { Scene } from "./scene";
import { rangeText } from "./status";
import { say } from "./words";

const SCALE = 2;
const LEGEND = 30;

export function pictureOf(scene: Scene): HTMLCanvasElement {
  const { width, height, ranks, view } = scene;
  const plot = h("canvas");
  painterFor(plot)({ ...scene, hit: undefined, focus: undefined }, SCALE);
  const picture = h("canvas", { width: width * SCALE, height: (height + LEGEND) * SCALE });
  const pen = new Pen(picture.getContext("2d") as CanvasRenderingContext2D);
  const middle = height + LEGEND / 2;
  pen.context.scale(SCALE, SCALE);
  pen.box(pen.colours.surface, 0, 0, width, height + LEGEND);
  pen.context.drawImage(plot, 0, 0, width, height);
  pen.box(pen.colours.line, 0, height, width, 1);
  let x = 10;
  for (const opClass of classesIn(ranks).filter((each) => scene.classes.includes(each))) {
    pen.box(pen.colours[opClass], x, middle - 5, 10, 10);
    pen.text(className(opClass), x + 15, middle);
    x += pen.widthOf(className(opClass), 12) + 30;
  }
  const cell = Math.max(...ranks.map((rank) => rank.windowFor(view).cell_ns));
  const caption = rangeText(scene) + (cell ? ` · ${say("hasBundles")}` : "");
  pen.text(caption, width - 10, middle, { colour: pen.colours.muted, align: "right", room: width - x - 10 });
  return picture;
}
