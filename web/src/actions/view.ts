import "./actions.css";

import { hasBlock } from "../core/data";
import { type Child, fill, h } from "../core/dom";
import { filter } from "../core/filter";
import { count, quantity } from "../core/format";
import { groupBy } from "../core/lists";
import { live } from "../core/live";
import type { View } from "../core/view";
import { allFindings, type Check, type Finding, passes, phaseOf, said, verdicts } from "../findings/data";
import { allClear, findingGain, levelBadge, thresholdOf, word } from "../findings/words";
import { badge, card, segments } from "../widgets/controls";
import { type Field, plainTable } from "../widgets/table";
import { flow, gauge } from "./flow";
import { phases, scoreTable } from "./scores";
import { HELP, say, TITLE } from "./words";

const MOST_PRINTED = 20;
const TONES = { crossed: "high", within: "good", unknown: "" };
let opened: Finding | undefined;

/** The finding that the view shows next. */
export function openFinding(finding: Finding): void {
  opened = finding;
}

function list(findings: readonly Finding[], shown: Finding, redraw: () => void): HTMLElement {
  const entry = (finding: Finding) => {
    const onclick = () => {
      const scrolled = nav.scrollTop;
      opened = finding;
      redraw();
      document.querySelector(".finding-list")?.scrollTo(0, scrolled);
    };
    const attributes = {
      class: "quiet",
      "aria-current": finding === shown,
      "data-key": `${finding.mode}:${finding.Finding}`,
      onclick,
    };
    const gain = h(
      "span",
      { class: "small" },
      levelBadge(finding.Severity),
      " ",
      findingGain({ ...finding, NpuHoursPerDay: null }),
    );
    return h("li", null, h("button", attributes, h("span", { class: "summary" }, said(finding.Summary)), gain));
  };
  const groups = [...groupBy(findings, (finding) => finding.mode)].map(([mode, own]) => [
    h("p", { class: "small" }, word(mode)),
    h("ul", null, own.map(entry)),
  ]);
  const nav = h("nav", { class: "card finding-list", "aria-label": say("list") }, groups);
  return nav;
}

function checksCard(): Child {
  const { phase } = filter.value;
  const checks = verdicts()
    .flatMap((verdict) => verdict.checks)
    .filter((check) => !phase || (phaseOf(check) ?? phase) === phase);
  const label = (check: Check) => said(check.Label) + (phaseOf(check) ? ` · ${word(check.Scope ?? "")}` : "");
  const fields: Field<Check>[] = [
    {
      title: say("status"),
      value: (check) => check.Status,
      show: (check) => badge(TONES[check.Status], word(check.Status)),
    },
    {
      title: say("check"),
      value: label,
      show: (check) => [label(check), h("p", { class: "muted small reason" }, said(check.Reason))],
    },
    {
      title: say("worst"),
      value: (check) => check.Value,
      show: (check) => [quantity(check.Value, check.Unit), gauge(check)],
      isNumber: true,
    },
    { title: say("thresholdTitle"), value: (check) => check.Threshold, show: thresholdOf, isNumber: true },
  ];
  if (checks.some((check) => check.Note)) fields.push({ title: say("note"), value: (check) => said(check.Note) });
  return checks.length > 0 && card(say("checks"), say("aboutChecks"), null, plainTable(say("checks"), checks, fields));
}

function phaseSwitch(): Child {
  const options = [[undefined, say("everyPhase")] as const, ...phases().map((phase) => [phase, word(phase)] as const)];
  const control = segments<string | undefined>(say("phase"), options, filter.value.phase, (phase) =>
    filter.set({ phase }),
  );
  return phases().length > 0 && h("div", { class: "menu" }, h("span", { class: "muted" }, say("phase")), control);
}

/** For where no finding shows the scores. */
function scoresCard(findings: readonly Finding[]): Child {
  const table = findings.every((finding) => finding.mode !== "bottleneck") && scoreTable();
  return table && card(say("scores"), say("aboutScores"), null, table);
}

function noFinding(): Child {
  const reasons = verdicts().map((verdict) =>
    h("p", null, h("strong", null, word(verdict.mode)), " ", allClear(verdict)),
  );
  return h("div", { class: "card stack" }, allFindings().length ? say("noMatch") : reasons);
}

function render(redraw: () => void): Child {
  const findings = allFindings().filter((finding) => passes(finding));
  const shown = findings.find((finding) => finding === opened) ?? findings[0];
  return [
    phaseSwitch(),
    shown
      ? h("div", { class: "findings" }, findings.length > 1 && list(findings, shown, redraw), flow(shown))
      : noFinding(),
    scoresCard(findings),
    checksCard(),
  ];
}

function print(root: HTMLElement): void {
  const findings = allFindings().filter((finding) => passes(finding));
  const printed = [...groupBy(findings, (finding) => finding.mode).values()].flatMap((own) =>
    own.slice(0, MOST_PRINTED),
  );
  const rest = findings.length - printed.length;
  fill(
    root,
    printed.length ? printed.map(flow) : noFinding(),
    rest > 0 && h("p", { class: "notice" }, say("more", count(rest))),
    scoresCard(findings),
    checksCard(),
  );
}

export const actionsView: View = {
  id: "actions",
  title: TITLE,
  help: HELP,
  filters: ["ranks", "step", "phase"],
  isAvailable: () => hasBlock("verdicts"),
  mount: (root, signal) => live(root, signal, render),
  print,
};
