// The ranks as a table, and a rank as a cell that filters by it.
import { h } from "../core/dom";
import { toggle } from "../core/filter";
import { duration, signedDuration } from "../core/format";
import type { Field } from "../widgets/table";
import type { Rank } from "./data";
import { say } from "./words";

export function rankField<Row>(rankOf: (row: Row) => number | null, title = say("rankTitle")): Field<Row> {
  const show = (row: Row) => {
    const rank = rankOf(row);
    if (rank === null) return say("others");
    const attributes = { class: "link", "aria-label": say("filterBy", rank), "data-key": `${title}:${rank}` };
    return h("button", { ...attributes, onclick: () => toggle("ranks", [rank]) }, rank);
  };
  return { title, value: rankOf, show, isNumber: true };
}

export function durationField<Row>(title: string, value: (row: Row) => number | null): Field<Row> {
  return { title, value, show: (row) => duration(value(row)), isNumber: true };
}

export function rankFields(): Field<Rank>[] {
  return [
    rankField((rank) => rank.Rank),
    { title: say("byHost"), value: (rank) => rank.Host },
    { title: say("deviceTitle"), value: (rank) => rank.Device, isNumber: true },
    { title: say("stage"), value: (rank) => rank.Stage, isNumber: true },
    durationField(say("stepTime"), (rank) => rank.StepNs),
    durationField(say("compute"), (rank) => rank.WorkNs),
    durationField(say("exposed"), (rank) => rank.ExposedNs),
    durationField(say("idle"), (rank) => rank.IdleNs),
    {
      title: say("excess"),
      value: (rank) => rank.ExcessNs,
      show: (rank) => signedDuration(rank.ExcessNs),
      isNumber: true,
    },
  ];
}
