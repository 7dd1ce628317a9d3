// Building elements. A string is always text, never markup.

export type Child = Node | string | number | null | undefined | false | readonly Child[];
type Listeners = { [Name in keyof HTMLElementEventMap as `on${Name}`]?: (event: HTMLElementEventMap[Name]) => void };

function nodesOf(child: Child): (Node | string)[] {
  if (child === null || child === undefined || child === false) return [];
  if (child instanceof Node) return [child];
  return typeof child === "object" ? child.flatMap(nodesOf) : [String(child)];
}

/** h("button", { class: "quiet", "aria-pressed": true, onclick: save }, "Save") */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: (Listeners & Record<string, unknown>) | null = null,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value as EventListener);
    else if (typeof value === "string" || typeof value === "number") element.setAttribute(name, String(value));
    else if (typeof value === "boolean" && name.startsWith("aria-")) element.setAttribute(name, String(value));
    else if (value === true) element.setAttribute(name, "");
  }
  element.append(...nodesOf(children));
  return element;
}

/** Replaces the element's children. The focus passes to the new child with the same data-key. */
export function fill(element: Element, ...children: Child[]): void {
  keepingFocus(element, () => element.replaceChildren(...nodesOf(children)));
}

export function keepingFocus(element: Element, change: () => void): void {
  const focused = document.activeElement;
  const key = focused instanceof HTMLElement && element.contains(focused) ? focused.dataset.key : undefined;
  change();
  if (key === undefined || focused?.isConnected) return;
  element.querySelector<HTMLElement>(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

/** Hands a file to the browser to save. `url` is a data: or blob: URL. */
export function download(name: string, url: string): void {
  h("a", { download: name, href: url }).click();
}
