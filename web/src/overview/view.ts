// The answer: key figures, the top findings, what to do first, and what the answer does not cover.
import "./overview.css";

import { openFinding } from "../actions/view";
import { ranks } from "../cluster/data";
import { glanceCard } from "../cluster/glance";
import { blockRows } from "../core/data";
import { type Child, fill, h } from "../core/dom";
import { filter } from "../core/filter";
import { count, percent, quantity } from "../core/format";
import { inLanguage } from "../core/i18n";
import { live } from "../core/live";
import { showView, type View } from "../core/view";
import { type Action, allFindings, type Finding, passes, said, verdicts } from "../findings/data";
import { actionGain, allClear, findingGain, levelBadge, word } from "../findings/words";
import { card } from "../widgets/controls";
import { figureRow } from "../widgets/figures";
import { plainTable } from "../widgets/table";
import { HELP, reason, say, TITLE } from "./words";

interface Run {
  Path: string | null;
  Capture: string | null;
  StartedAt: string | null;
  Ranks: number;
}

interface KeyFigure {
  Name: string;
  English: string;
  Chinese: string;
  Value: number;
  Unit: string;
  Share: number | null;
}

interface LeftOut {
  Reason: string | null;
  Modes: string | null;
  Ranks: string;
  Count: number;
}

type Place = { Verdict: number; Row: number };

const BAR_COLOURS = new Map([
  ["compute", "compute"],
  ["communication", "communication"],
  ["idle", "other"],
  ["saving", "copy"],
]);
const TOP_FINDINGS = 5;
const TOP_ACTIONS = 3;

/** The name of the profiles' folder. */
export function jobName(): string {
  const run = blockRows<Run>("run")[0];
  return [run?.Path?.split("/").at(-1), run?.Capture].filter(Boolean).join("/");
}

function heading(): Child {
  const run = blockRows<Run>("run")[0];
  if (!run) return null;
  const facts = [
    run.Ranks > 0 && (run.Ranks === 1 ? say("oneRank") : say("ranks", count(run.Ranks))),
    run.StartedAt && say("analyzed", run.StartedAt.replace("T", " ").replace(/:\d\dZ/, " UTC")),
  ];
  return h(
    "p",
    { class: "job" },
    h("strong", { title: run.Path }, jobName()),
    h("span", { class: "muted" }, facts.filter(Boolean).join(" · ")),
  );
}

function keyFigures(): Child {
  const figures = blockRows<KeyFigure>("key-figures").map(({ Name, English, Chinese, Value, Unit, Share }) => {
    const share = Unit === "share" ? Value : Share;
    return {
      name: Name,
      label: inLanguage([English, Chinese]),
      value: Value,
      text: quantity(Value, Unit),
      note: Share === null ? undefined : say("ofStep", percent(Share)),
      bar: share === null ? undefined : ([`var(--${BAR_COLOURS.get(Name) ?? "compute"})`, share] as [string, number]),
    };
  });
  return figures.length > 0 && figureRow(figures);
}

/** Without a filter, the same findings and actions as the Markdown report leads with. */
function top(): { findings: Finding[]; actions: [Action, string][] } {
  const { ranks: chosen, step, phase } = filter.value;
  if (chosen || step !== undefined || phase) {
    const findings = allFindings()
      .filter((finding) => passes(finding))
      .slice(0, TOP_FINDINGS);
    const firsts = findings.flatMap(({ actions, mode }) =>
      actions.slice(0, 1).map((action): [Action, string] => [action, mode]),
    );
    return { findings, actions: firsts.slice(0, TOP_ACTIONS) };
  }
  return {
    findings: blockRows<Place>("top-findings").flatMap(({ Verdict, Row }) => verdicts()[Verdict]?.findings[Row] ?? []),
    actions: blockRows<Place>("top-actions").flatMap(({ Verdict, Row }) => {
      const [action, mode] = [verdicts()[Verdict]?.actions[Row], verdicts()[Verdict]?.mode];
      return action && mode ? [[action, mode] as [Action, string]] : [];
    }),
  };
}

function findingsCard(findings: readonly Finding[]): Child {
  if (!verdicts().length) return h("p", { class: "notice" }, say("noVerdict"));
  const item = (finding: Finding) =>
    h(
      "li",
      null,
      levelBadge(finding.Severity),
      h(
        "div",
        null,
        h("a", { href: "#actions", onclick: () => openFinding(finding) }, said(finding.Summary)),
        h("p", { class: "muted small" }, findingGain(finding)),
      ),
    );
  const clear = verdicts().filter((verdict) => !verdict.findings.length);
  const total = allFindings().length;
  return card(
    say("findings"),
    null,
    total !== 1 &&
      h(
        "button",
        { class: "link small", onclick: () => showView("actions") },
        total ? say("seeAll", count(total)) : say("seeChecks"),
      ),
    findings.length > 0
      ? h("ol", { class: "top-findings" }, findings.map(item))
      : total > 0 && h("p", null, say("noMatch")),
    clear.map((verdict) => h("p", { class: "all-clear" }, h("strong", null, word(verdict.mode)), allClear(verdict))),
  );
}

function actionsCard(actions: readonly [Action, string][]): Child {
  const item = ([action, mode]: [Action, string]) =>
    h("li", null, h("p", null, said(action.Action)), h("p", { class: "gain small" }, actionGain(action, mode)));
  return actions.length > 0 && card(say("actions"), null, null, h("ol", { class: "top-actions" }, actions.map(item)));
}

function caveats(): Child {
  const leftOut = blockRows<LeftOut>("left-out");
  const notes = blockRows<{ Mode: string | null; Note: string }>("notes");
  const table = plainTable(say("leftOut"), leftOut, [
    { title: say("rankList"), value: (row) => row.Ranks },
    { title: say("count"), value: (row) => row.Count, isNumber: true },
    { title: say("reason"), value: (row) => reason(row.Reason ?? "") },
    { title: say("modes"), value: (row) => row.Modes ?? "–" },
  ]);
  const items = notes.map(({ Mode, Note }) => h("li", { lang: "en" }, Mode && [h("code", null, Mode), " "], Note));
  return [
    leftOut.length > 0 && card(say("leftOut"), null, null, table),
    notes.length > 0 && card(say("notes"), null, null, h("ul", { class: "notes small" }, items)),
  ];
}

function render(): Child {
  const { findings, actions } = top();
  const [what, first] = [findingsCard(findings), actionsCard(actions)];
  // With few findings, the actions fit beside the ranks too.
  const hasRanks = ranks().length > 1;
  const isShort = findings.length <= 3 && hasRanks;
  const answer = h(
    "div",
    { class: "answer" },
    h("div", { class: "stack" }, what, isShort && first),
    hasRanks && glanceCard(),
  );
  return [heading(), keyFigures(), answer, !isShort && first, caveats()];
}

export const overviewView: View = {
  id: "overview",
  title: TITLE,
  help: HELP,
  filters: ["ranks", "step", "phase"],
  isAvailable: () => true,
  mount: (root, signal) => live(root, signal, render),
  print: (root) => fill(root, render()),
};
