// The findings of every mode that makes them. docs/diagnosis.md describes the columns.
import { blockRows, type Cell, once } from "../core/data";
import { type Filter, filter } from "../core/filter";
import { inLanguage } from "../core/i18n";
import { groupBy } from "../core/lists";

export interface Measured {
  Label: string;
  Value: number | null;
  Unit: string;
  Threshold: number | null;
  CrossedWhen: "above" | "below" | null;
}

export interface Evidence extends Measured {
  Finding: number;
  Formula: string | null;
  Source: string | null;
  Rank: number | null;
  StartNs: Cell;
  EndNs: Cell;
}

export interface Check extends Measured {
  Scope: string | null;
  Status: "crossed" | "within" | "unknown";
  Note: string | null;
  Reason: string | null;
}

export interface Action {
  Finding: number;
  Priority: string;
  Action: string;
  Verify: string | null;
  Risk: string | null;
  Example: string | null;
  LeastGainNs: number | null;
  MostGainNs: number | null;
  GainBasis: string | null;
}

export interface Figure {
  Name: string;
  Scope: string | null;
  Label: string;
  Value: number | null;
  Unit: string;
}

interface StoredFinding {
  Finding: number;
  Cause: string;
  Scope: string | null;
  Severity: string;
  Score: number | null;
  Ranks: string | null;
  Hosts: string | null;
  Steps: string | null;
  Summary: string;
  RootCause: string | null;
  SavingNs: number | null;
  SavingShare: number | null;
  NpuHoursPerDay: number | null;
}

export interface Finding extends StoredFinding {
  mode: string;
  ranks: number[];
  hosts: string[];
  /** None means all. */
  steps: number[];
  evidence: Evidence[];
  actions: Action[];
}

export interface Verdict {
  mode: string;
  findings: Finding[];
  actions: Action[];
  checks: Check[];
  figures: Figure[];
}

function listOf<Item>(json: string | null): Item[] {
  return (JSON.parse(json ?? "[]") as (Item | null)[]).filter((item): item is Item => item !== null);
}

function readVerdict(mode: string): Verdict {
  const actions = blockRows<Action>(`${mode}.actions`);
  const actionsOf = groupBy(actions, (action) => action.Finding);
  const evidenceOf = groupBy(blockRows<Evidence>(`${mode}.evidence`), (evidence) => evidence.Finding);
  const findings = blockRows<StoredFinding>(`${mode}.findings`).map((row) => ({
    ...row,
    mode,
    ranks: listOf<number>(row.Ranks),
    hosts: [...new Set(listOf<string>(row.Hosts))],
    steps: listOf<number>(row.Steps),
    evidence: evidenceOf.get(row.Finding) ?? [],
    actions: actionsOf.get(row.Finding) ?? [],
  }));
  return { mode, findings, actions, checks: blockRows(`${mode}.checks`), figures: blockRows(`${mode}.figures`) };
}

export const verdicts = once(() => blockRows<{ Mode: string }>("verdicts").map(({ Mode }) => readVerdict(Mode)));
export const allFindings = once(() => verdicts().flatMap((verdict) => verdict.findings));

const chinese = once(() => {
  const rows = verdicts().flatMap(({ mode }) => blockRows<{ English: string; Chinese: string }>(`${mode}.texts`));
  return new Map(rows.map((row) => [row.English, row.Chinese]));
});

/** A text of the findings, in the reader's language. */
export function said(english: string | null): string {
  return english === null ? "" : inLanguage([english, chinese().get(english) ?? english]);
}

/** The phase that a finding or a check is about, if it is about only one. */
export function phaseOf(row: { Scope: string | null }): string | undefined {
  return row.Scope === "prefill" || row.Scope === "decode" ? row.Scope : undefined;
}

/** One that names no rank, step or phase is about them all. */
export function passes(finding: Finding, { ranks, step, phase }: Filter = filter.value): boolean {
  const wanted = new Set(ranks);
  return (
    (!ranks || !finding.ranks.length || finding.ranks.some((rank) => wanted.has(rank))) &&
    (step === undefined || !finding.steps.length || finding.steps.includes(step)) &&
    (phase === undefined || (phaseOf(finding) ?? phase) === phase)
  );
}

export function isCrossed({ Value, Threshold, CrossedWhen }: Measured): boolean {
  return Value !== null && Threshold !== null && (CrossedWhen === "below" ? Value < Threshold : Value > Threshold);
}

/** The ranks that the diagnosis names, each with the place of its costliest finding, from 0. */
export const suspects = once(() => {
  const findings = verdicts().find(({ mode }) => mode === "diagnose")?.findings ?? [];
  return new Map(findings.flatMap(({ ranks }, place) => ranks.map((rank) => [rank, place] as const)).reverse());
});
