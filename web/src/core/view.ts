// A view is one tab of the report. To add one, name it in report/views.ts.
import type { Filter } from "./filter";
import type { Phrase } from "./i18n";

export interface Definition {
  term: Phrase;
  meaning: Phrase;
}

export interface View {
  /** Its address is #id. */
  id: string;
  title: Phrase;
  /** For the built-in help: each metric that it shows. */
  help: readonly Definition[];
  /** The fields of the filter that it applies. The chips of the others are dimmed. */
  filters: readonly (keyof Filter)[];
  /** Whether the page has data for it. Keep it cheap: hasBlock(). */
  isAvailable(): boolean;
  /**
   * Fills `root`, which is in the document and empty. The signal aborts when the view is taken down: on leaving it,
   * and on a change of language or theme, after which it is mounted again. Keep what should last in the module.
   */
  mount(root: HTMLElement, signal: AbortSignal): void;
  /** Fills `root` for paper, at once and with no controls. A view without this is not printed. */
  print?(root: HTMLElement, signal: AbortSignal): void;
}

export function showView(id: string): void {
  location.hash = id;
}

const available = new Set<string>();

/** Notes which views this page has, and returns those. */
export function offerViews(views: readonly View[]): View[] {
  const offered = views.filter((view) => view.isAvailable());
  for (const { id } of offered) available.add(id);
  return offered;
}

export function hasView(id: string): boolean {
  return available.has(id);
}
