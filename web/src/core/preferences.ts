// The reader's language, theme and wish for motion: their own choice if they made one, else their browser's.
import { Store } from "./store";

export interface Preferences {
  language: "en" | "zh";
  theme: "light" | "dark";
  motion: "on" | "off";
}

const KEY = "msprof-cluster.preferences";
const CHOICES = { language: ["en", "zh"], theme: ["light", "dark"], motion: ["on", "off"] };

// Browsers may refuse storage to a page that was opened from a file.
function chosen(): Partial<Preferences> {
  try {
    const saved = Object.entries(JSON.parse(localStorage.getItem(KEY) ?? "{}") as Record<string, string>);
    return Object.fromEntries(saved.filter(([name, value]) => CHOICES[name as keyof Preferences]?.includes(value)));
  } catch {
    return {};
  }
}

export const preferences = new Store<Preferences>({
  language: navigator.language.startsWith("zh") ? "zh" : "en",
  theme: matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light",
  motion: matchMedia("(prefers-reduced-motion: reduce)").matches ? "off" : "on",
  ...chosen(),
});

/** Sets a preference, and remembers it for the next page. */
export function choose(change: Partial<Preferences>): void {
  try {
    localStorage.setItem(KEY, JSON.stringify({ ...chosen(), ...change }));
  } catch {
    // It then lasts as long as this page.
  }
  preferences.set(change);
}

/** Sets a preference unless the reader has chosen it. */
export function suggest(change: Partial<Preferences>): void {
  preferences.set({ ...change, ...chosen() });
}

function apply({ language, theme, motion }: Preferences): void {
  document.documentElement.lang = language === "zh" ? "zh-CN" : "en";
  Object.assign(document.documentElement.dataset, { theme, motion });
}

apply(preferences.value);
preferences.watch(apply);
matchMedia("(prefers-reduced-motion: reduce)").addEventListener("change", (query) =>
  suggest({ motion: query.matches ? "off" : "on" }),
);
