// One finding in five steps: where, evidence, cause, actions, gain.
import { type Child, h } from "../core/dom";
import { filter } from "../core/filter";
import { duration, percent, plainNumber, quantity, ranges } from "../core/format";
import { most } from "../core/lists";
import { hasView, showView } from "../core/view";
import { type Action, type Evidence, type Finding, isCrossed, type Measured, said, verdicts } from "../findings/data";
import { gainRange, levelBadge, thresholdOf, word } from "../findings/words";
import { meter } from "../widgets/figures";
import { scoreTable } from "./scores";
import { say } from "./words";

const MOST_HOSTS = 4;

function facts(entries: ([string, Child] | false)[]): HTMLElement {
  return h(
    "dl",
    { class: "facts" },
    entries.map(
      (entry) => entry && h("div", null, h("dt", { class: "muted small" }, entry[0]), h("dd", null, entry[1])),
    ),
  );
}

function jump(text: string, onclick: () => void): HTMLElement {
  return h("button", { class: "link small controls", onclick }, `${text} →`);
}

function where(finding: Finding): Child {
  const { mode, ranks, hosts, steps } = finding;
  if (mode === "bubble") return facts([[say("run"), finding.Scope]]);
  const hostList = hosts.slice(0, MOST_HOSTS).join(", ");
  const inCluster = () => {
    filter.set({ ranks, step: steps.length === 1 ? steps[0] : undefined });
    showView("cluster");
  };
  return [
    mode === "bottleneck" && scoreTable(finding),
    facts([
      [say("ranks"), ranks.length ? ranges(ranks) : say("wholeJob")],
      hosts.length > 0 && [
        say("hosts"),
        hosts.length > MOST_HOSTS ? say("andMore", hostList, hosts.length - MOST_HOSTS) : hostList,
      ],
      mode === "diagnose" && [say("steps"), steps.length ? ranges(steps) : say("everyStep")],
    ]),
    mode === "diagnose" && ranks.length > 0 && hasView("cluster") && jump(say("inCluster"), inCluster),
  ];
}

/** The value against its threshold. */
export function gauge(measured: Measured): Child {
  const { Value, Threshold, Unit } = measured;
  if (Value === null || Threshold === null) return null;
  const end = Math.max(Value, Threshold, 0) * 1.15;
  const scale = (Unit === "share" && end > 0.5 ? Math.max(1, Value) : end) || 1;
  return meter(isCrossed(measured) ? "var(--hot)" : "var(--other)", 0, Value / scale, Threshold / scale);
}

function evidenceItem(evidence: Evidence): HTMLElement {
  const { Rank, StartNs, EndNs } = evidence;
  const inTimeline =
    Rank !== null &&
    hasView("timeline") &&
    jump(say("inTimeline"), () => {
      const isTimed = StartNs !== null && EndNs !== null;
      const moment = isTimed ? { rank: Rank, startNs: BigInt(StartNs), endNs: BigInt(EndNs) } : undefined;
      filter.set({ ranks: [Rank], moment });
      showView("timeline");
    });
  return h(
    "li",
    null,
    h(
      "div",
      null,
      h("p", null, said(evidence.Label)),
      h("p", { class: "formula" }, [evidence.Formula, evidence.Source].filter(Boolean).join("  ·  ")),
      inTimeline,
    ),
    h(
      "div",
      { class: "amount" },
      h("strong", { "data-value": evidence.Value }, quantity(evidence.Value, evidence.Unit)),
      evidence.Threshold !== null && h("span", { class: "muted small" }, say("threshold", thresholdOf(evidence))),
      gauge(evidence),
    ),
  );
}

function actionItem(action: Action, finding: Finding): HTMLElement {
  const scale = most(finding.actions, (other) => other.MostGainNs) || 1;
  const note = (label: string, text: string | null) =>
    text && h("p", { class: "muted small" }, h("strong", null, label), " ", said(text));
  const [least, greatest] = [action.LeastGainNs ?? 0, action.MostGainNs];
  return h(
    "li",
    null,
    h(
      "div",
      null,
      h("p", null, levelBadge(action.Priority), " ", said(action.Action)),
      note(say("verify"), action.Verify),
      note(say("risk"), action.Risk),
      action.Example && h("pre", null, action.Example),
    ),
    greatest !== null &&
      h(
        "div",
        { class: "amount" },
        h("strong", { class: "gain" }, gainRange(least, greatest)),
        h("span", { class: "muted small" }, word(action.GainBasis ?? "")),
        meter("var(--copy)", Math.max(least / scale, 1e-6), greatest / scale),
      ),
  );
}

function totals(finding: Finding): Child {
  const { SavingNs, SavingShare, NpuHoursPerDay, Scope } = finding;
  const large = (text: string) => h("span", { class: "large" }, text);
  const figures = verdicts().find(({ mode }) => mode === finding.mode)?.figures ?? [];
  const total = (name: "conservative" | "optimistic"): [string, Child] | false => {
    const figure = figures.find((row) => row.Name === `${name}_gain_ns` && row.Scope === Scope);
    return figure !== undefined && [say(name, word(Scope ?? "")), large(duration(figure.Value))];
  };
  const best = most(finding.actions, (action) => action.MostGainNs);
  if (SavingNs === null)
    return best ? facts([[say("bestAction"), large(duration(best))]]) : h("p", { class: "muted" }, say("noGain"));
  return facts([
    [say("aStep"), large(duration(SavingNs))],
    SavingShare !== null && [say("ofStep"), large(percent(SavingShare))],
    NpuHoursPerDay !== null && [say("hours"), large(plainNumber(NpuHoursPerDay))],
    total("conservative"),
    total("optimistic"),
  ]);
}

export function flow(finding: Finding): HTMLElement {
  const steps: [string, Child][] = [
    [say(finding.mode === "bottleneck" ? "scores" : "where"), where(finding)],
    [say("evidence"), h("ul", { class: "measured" }, finding.evidence.map(evidenceItem))],
    [say("cause"), h("p", null, said(finding.RootCause))],
    [
      say("actions"),
      h(
        "ul",
        { class: "measured" },
        finding.actions.map((action) => actionItem(action, finding)),
      ),
    ],
    [say("totals"), totals(finding)],
  ];
  return h(
    "article",
    { class: "card stack finding" },
    h("h2", null, levelBadge(finding.Severity), " ", said(finding.Summary)),
    h(
      "ol",
      { class: "flow" },
      steps.map(([title, content]) => h("li", null, h("h3", null, title), h("div", null, content))),
    ),
  );
}
