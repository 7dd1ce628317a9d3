import { type Child, fill } from "./dom";
import { filter } from "./filter";

/** Fills `root` now and whenever the filter changes. `render` gets a function that draws it again. */
export function live(root: HTMLElement, signal: AbortSignal, render: (redraw: () => void) => Child): void {
  const redraw = () => {
    root.style.minHeight = `${root.offsetHeight}px`; // or the page would scroll while it is half made
    fill(root, render(redraw));
    root.style.minHeight = "";
  };
  redraw();
  filter.watch(redraw, signal);
}
