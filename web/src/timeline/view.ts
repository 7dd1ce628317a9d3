// The timeline's tab: it opens the ranks that the filter asks for, or says why it cannot.
import "./timeline.css";

import { hasBlock } from "../core/data";
import { fill, h } from "../core/dom";
import { filter } from "../core/filter";
import { inLanguage } from "../core/i18n";
import type { View } from "../core/view";
import { served } from "../serve/client";
import { card } from "../widgets/controls";
import { atHand, canOpen, entries, fetchRank } from "./catalog";
import { choices, sceneOf, wantedRanks } from "./choices";
import { rankMenus } from "./controls";
import { Panel } from "./panel";
import { pictureOf } from "./picture";
import { rankLabel } from "./roles";
import { remarks } from "./status";
import { figureTable } from "./table";
import { HELP, say, TITLE } from "./words";

const PAPER = { width: 1000, mostHeight: 620 };

function absence(rank: number | undefined): string {
  if (rank === undefined) return say("noTimelines");
  const problem = entries().get(rank)?.Problem;
  return problem ? say("unreadable", rank, problem) : say("notEmbedded", rank);
}

function mount(root: HTMLElement, signal: AbortSignal): void {
  const menus = h("div", { class: "toolbar" });
  const message = h("p", { class: "notice", role: "status" });
  const table = h("div");
  const main = card(inLanguage(TITLE), say("about"), menus, message);
  const figures = card(say("figures"), say("aboutFigures"), null, table);
  root.append(main, figures);
  let panel: Panel | undefined;
  let loading = new AbortController();
  signal.addEventListener("abort", () => loading.abort());

  const tell = (words: string) => {
    message.textContent = words;
    message.hidden = !words;
    figures.hidden = Boolean(words);
    if (panel) panel.element.hidden = Boolean(words);
  };
  const draw = () => {
    loading.abort();
    const { signal: current } = (loading = new AbortController());
    const wanted = wantedRanks();
    fill(menus, rankMenus(wanted));
    if (wanted[0] === undefined || !canOpen(wanted[0])) return tell(absence(wanted[0]));
    const missing = wanted.find((rank) => !atHand(rank));
    if (missing !== undefined && !served()) return tell(absence(missing));
    if (missing !== undefined) {
      const fail = (error: Error) => current.aborted || tell(say("unreadable", missing, error.message));
      fetchRank(missing, current).then(() => current.aborted || draw(), fail);
      return tell(say("loading", missing));
    }
    const ranks = wanted.flatMap((rank) => atHand(rank) ?? []);
    if (!panel) main.append((panel = new Panel(ranks, signal)).element);
    tell("");
    panel.show(ranks);
    fill(table, figureTable(panel.stage.scene));
  };
  filter.watch(draw, signal);
  choices.watch(draw, signal);
  draw();
}

function print(root: HTMLElement): void {
  const ranks = wantedRanks().flatMap((rank) => atHand(rank) ?? []);
  if (!ranks.length) return;
  const scene = sceneOf(ranks, true);
  const { listTop, lines } = scene.layout;
  const bottoms = lines.map(({ top, height }) => listTop + top + height).filter((y) => y <= PAPER.mostHeight);
  const picture = pictureOf({ ...scene, width: PAPER.width, height: bottoms.at(-1) ?? listTop });
  picture.className = "timeline-picture";
  const notes = remarks(scene).map((line) => h("li", null, line));
  const list = h("ul", { class: "timeline-remarks muted small" }, notes);
  const title = ranks.map(({ rank }) => rankLabel(rank)).join(" · ");
  root.append(card(title, say("aboutPicture", bottoms.length, lines.length), null, picture, list));
}

export const timelineView: View = {
  id: "timeline",
  title: TITLE,
  help: HELP,
  filters: ["ranks", "step", "classes", "operator", "moment"],
  isAvailable: () => hasBlock("timelines"),
  mount,
  print,
};
