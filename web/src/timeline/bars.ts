// Painting rows of marks. Each becomes one line of pixels, which is then stretched to its bar's height.
import { cover } from "./coverage";
import type { Band } from "./layout";
import { at, type Marks } from "./marks";
import { gutterOf, nsPerPixel, type Scene } from "./scene";

export interface Bar extends Band {
  /** In each column, the last coat that covers half of it shows, or else the one that covers most. */
  coats: readonly (readonly [colour: string, marks: Marks])[];
  shift: number;
  /** Whether wide marks are set off from each other. */
  isParted?: boolean;
}

const FAINTEST = 0.5;

export class BarPainter {
  private readonly sheet = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
  private image = new ImageData(1, 1);

  private makeRoom(width: number, height: number): void {
    if (this.image.width === width && this.image.height >= height) return;
    this.image = new ImageData(width, height);
    Object.assign(this.sheet.canvas, { width, height });
  }

  paint(context: CanvasRenderingContext2D, scene: Scene, bars: readonly Bar[]): void {
    const scale = context.getTransform().a;
    const left = gutterOf(scene);
    const width = Math.max(Math.round((scene.width - left) * scale), 1);
    this.makeRoom(width, Math.max(bars.length, 1));
    const [columns, covered] = [new Float32Array(width), new Float32Array(width)];
    const { data } = this.image;
    data.fill(0);
    bars.forEach(({ coats, shift, isParted = false }, line) => {
      covered.fill(0);
      for (const [colour, marks] of coats) {
        const rgb = parseInt(colour.slice(1), 16);
        cover(marks, scene.view.start - shift, nsPerPixel(scene) / scale, isParted, columns);
        for (let x = 0, place = line * width * 4; x < width; x++, place += 4) {
          const share = at(columns, x);
          if (share < 0.5 && share <= at(covered, x)) continue;
          covered[x] = Math.max(at(covered, x), share);
          data[place] = rgb >> 16;
          data[place + 1] = (rgb >> 8) & 255;
          data[place + 2] = rgb & 255;
          data[place + 3] = 255 * (FAINTEST + (1 - FAINTEST) * at(covered, x));
        }
      }
    });
    this.sheet.putImageData(this.image, 0, 0);
    context.imageSmoothingEnabled = false;
    bars.forEach(({ top, height }, line) =>
      context.drawImage(this.sheet.canvas, 0, line, width, 1, left, top, width / scale, height),
    );
  }
}
