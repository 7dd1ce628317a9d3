// The four bottlenecks' scores in each phase.
import { blockRows, once } from "../core/data";
import { type Child, h } from "../core/dom";
import { filter } from "../core/filter";
import { greatest, groupBy } from "../core/lists";
import { word } from "../findings/words";
import { meter } from "../widgets/figures";
import { type Field, plainTable } from "../widgets/table";
import { say } from "./words";

const BOTTLENECKS = {
  Host: "host_scheduling",
  Compute: "npu_compute",
  Communication: "communication",
  Copies: "copies",
};
type Bottleneck = keyof typeof BOTTLENECKS;
type Scores = { Rank: number; Scope: string } & Record<Bottleneck, number | null>;

const SCOPES = ["all", "prefill", "decode"];
const scores = once(() => blockRows<Scores>("BottleneckScores"));

/** Those that the profile has, beside the whole window. */
export function phases(): string[] {
  return SCOPES.slice(1).filter((phase) => scores().some((row) => row.Scope === phase));
}

/** The cell of `marked`, a finding's cause and scope, stands out. */
export function scoreTable(marked?: { Cause: string; Scope: string | null }): Child {
  const wanted = filter.value.ranks && new Set(filter.value.ranks);
  const byScope = groupBy(
    scores().filter((row) => !wanted || wanted.has(row.Rank)),
    (row) => row.Scope,
  );
  const column = (name: Bottleneck): Field<string> => {
    const value = (scope: string) => greatest(byScope.get(scope) ?? [], (row) => row[name])?.[name] ?? null;
    const show = (scope: string) => {
      const isMarked = marked?.Cause === BOTTLENECKS[name] && marked.Scope === scope;
      return h(
        "div",
        { class: "score" },
        meter(isMarked ? "var(--hot)" : "var(--other)", 0, (value(scope) ?? 0) / 100),
        h(isMarked ? "strong" : "span", null, value(scope)?.toFixed(0) ?? "–"),
      );
    };
    return { title: say(name), value, show };
  };
  const fields = [{ title: say("phase"), value: word }, ...(Object.keys(BOTTLENECKS) as Bottleneck[]).map(column)];
  return (
    byScope.size > 0 &&
    plainTable(
      say("scores"),
      SCOPES.filter((scope) => byScope.has(scope)),
      fields,
    )
  );
}
