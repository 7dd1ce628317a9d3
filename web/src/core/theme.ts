// The colours of styles/tokens.css, for what is drawn on a canvas.

/** colour("text") is the value of --text in the present theme. */
export function colour(token: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${token}`).trim();
}

export function fontFamily(): string {
  return colour("font");
}

function channels(hex: string): number[] {
  const digits = hex.length === 4 ? hex.replace(/\w/g, "$&$&") : hex;
  return [1, 3, 5].map((at) => parseInt(digits.slice(at, at + 2), 16));
}

/** From `from` at 0 to `to` at 1. Both are #rrggbb. */
export function blend(from: string, to: string, share: number): string {
  const ends = channels(to);
  const mixed = channels(from).map((start, i) => Math.round(start + ((ends[i] ?? 0) - start) * share));
  return `#${mixed.map((channel) => channel.toString(16).padStart(2, "0")).join("")}`;
}

/** Black or white, whichever reads better on a colour. */
export function inkOn(hex: string): string {
  const [red = 0, green = 0, blue = 0] = channels(hex).map((channel) => (channel / 255) ** 2.2);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.19 ? "#000000" : "#ffffff";
}
