// The two ways to start an analysis: an upload, and a path on the server.
import { h } from "../core/dom";
import { bytes } from "../core/format";
import type { Listing } from "./api";
import { chosenFiles, type Picked } from "./files";
import { say } from "./words";

let typedPath = ""; // kept when the page is drawn in another language

function picker(key: "chooseFolder" | "chooseFiles", onPick: (picked: Picked[]) => void) {
  const onchange = () => {
    onPick(chosenFiles(input.files));
    input.value = "";
  };
  const isFolder = key === "chooseFolder";
  const input = h("input", { type: "file", hidden: true, multiple: true, webkitdirectory: isFolder, onchange });
  return [input, h("button", { "data-key": key, onclick: () => input.click() }, say(key))];
}

export function uploadCard(listing: Listing, onPick: (picked: Picked[]) => void): HTMLElement {
  return h(
    "section",
    { class: "card source" },
    h("h2", null, say("fromHere")),
    h(
      "div",
      { class: "drop" },
      h("p", { class: "invitation" }, say("drop")),
      h("div", { class: "toolbar" }, picker("chooseFolder", onPick), picker("chooseFiles", onPick)),
      h("p", { class: "muted small" }, say("dropLimit", bytes(listing.max_upload))),
    ),
  );
}

export function pathCard(listing: Listing, onPath: (path: string) => void): HTMLElement {
  const input = h("input", {
    id: "path",
    "data-key": "path",
    value: typedPath,
    required: true,
    spellcheck: "false",
    autocapitalize: "off",
    "aria-describedby": "roots",
    oninput: () => (typedPath = input.value),
  });
  const onsubmit = (event: Event) => {
    event.preventDefault();
    onPath(input.value.trim());
  };
  const root = (folder: string) => {
    const onclick = () => {
      input.value = typedPath = folder.replace(/\/?$/, "/");
      input.focus();
    };
    return h("li", null, h("button", { type: "button", class: "link", onclick }, h("code", null, folder)));
  };
  return h(
    "section",
    { class: "card source" },
    h("h2", null, say("fromServer")),
    h(
      "form",
      { onsubmit },
      h("label", { for: "path" }, say("path")),
      h("div", { class: "entry" }, input, h("button", { class: "primary", "data-key": "analyze" }, say("analyze"))),
      h("div", { id: "roots", class: "muted small" }, say("roots"), h("ul", null, listing.roots.map(root))),
    ),
  );
}
