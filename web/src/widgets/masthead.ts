// The bar at the top of every page: the name, and the reader's preferences.
import "./masthead.css";

import { type Child, h } from "../core/dom";
import { phrases } from "../core/i18n";
import { choose, preferences } from "../core/preferences";

const say = phrases({
  dark: ["Dark", "深色"],
  motion: ["Animation", "动画"],
});

function switchButton(key: "dark" | "motion", isOn: boolean, flip: () => void) {
  const attributes = { class: "quiet switch", role: "switch", "aria-checked": isOn, "data-key": key, onclick: flip };
  return h("button", attributes, say(key));
}

/** Draw it again when the preferences change. */
export function masthead(middle: Child, ...buttons: Child[]): HTMLElement {
  const { language, theme, motion } = preferences.value;
  const other = language === "en" ? "zh" : "en";
  return h(
    "div",
    { class: "masthead" },
    h("span", { class: "brand" }, "msprof-cluster"),
    middle,
    h(
      "div",
      { class: "preferences" },
      h(
        "button",
        { class: "quiet", lang: other, "data-key": "language", onclick: () => choose({ language: other }) },
        other === "zh" ? "中文" : "English",
      ),
      switchButton("dark", theme === "dark", () => choose({ theme: theme === "dark" ? "light" : "dark" })),
      switchButton("motion", motion === "on", () => choose({ motion: motion === "on" ? "off" : "on" })),
      buttons,
    ),
  );
}
