// Text and rules on the canvas, in the theme's colours.
import { OP_CLASSES } from "../core/classes";
import { colour, fontFamily } from "../core/theme";

const TOKENS = [...OP_CLASSES, "surface", "raised", "line", "text", "muted", "accent", "accent-soft", "high"] as const;
type Token = (typeof TOKENS)[number];

interface Style {
  colour?: string;
  size?: number;
  isBold?: boolean;
  align?: CanvasTextAlign;
  /** Longer text loses its middle, since operators' names differ at either end. */
  room?: number;
}

export class Pen {
  readonly colours = Object.fromEntries(TOKENS.map((token) => [token, colour(token)])) as Record<Token, string>;
  private readonly family = fontFamily();
  private readonly shortened = new Map<string, string>();

  constructor(readonly context: CanvasRenderingContext2D) {}

  box(fill: string, x: number, y: number, width: number, height: number, alpha = 1): void {
    this.context.fillStyle = fill;
    this.context.globalAlpha = alpha;
    this.context.fillRect(x, y, width, height);
    this.context.globalAlpha = 1;
  }

  /** `y` is its middle. */
  text(words: string, x: number, y: number, { colour, size = 12, isBold, align = "left", room }: Style = {}): void {
    const { context } = this;
    const font = `${isBold ? 600 : 400} ${size}px ${this.family}`;
    context.font = font;
    context.textBaseline = "middle";
    context.textAlign = align;
    context.fillStyle = colour ?? this.colours.text;
    context.fillText(room === undefined ? words : this.fitted(words, room, font), x, y + 0.5);
  }

  widthOf(words: string, size: number): number {
    this.context.font = `${size}px ${this.family}`;
    return this.context.measureText(words).width;
  }

  clipped(x: number, y: number, width: number, height: number, draw: () => void): void {
    this.context.save();
    this.context.beginPath();
    this.context.rect(x, y, width, height);
    this.context.clip();
    draw();
    this.context.restore();
  }

  private fitted(words: string, room: number, font: string): string {
    const key = `${room} ${font} ${words}`;
    let text = this.shortened.get(key);
    if (text !== undefined) return text;
    const letters = [...words];
    text = words;
    for (let kept = Math.min(letters.length, room / 3); kept > 1 && this.context.measureText(text).width > room;) {
      const half = Math.floor(--kept / 2);
      text = `${letters.slice(0, Math.floor(kept) - half).join("")}…${letters.slice(letters.length - half).join("")}`;
    }
    this.shortened.set(key, text);
    return text;
  }
}
