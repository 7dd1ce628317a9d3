// Who waited for whom: from the waiting ranks on the left to those that the waiting leads back to on the right.
import { chartCard } from "../charts/chart";
import { LABEL_SIZE } from "../charts/parts";
import { filter, toggle } from "../core/filter";
import { count, duration, percent } from "../core/format";
import { ascending, groupBy, sum } from "../core/lists";
import { colour } from "../core/theme";
import { suspects } from "../findings/data";
import { card } from "../widgets/controls";
import { dataTable, tableState } from "../widgets/table";
import { type Blame, blames, ranks } from "./data";
import { type Arrangement, binName, binsOf, idsOf, placesIn } from "./layout";
import { durationField, rankField } from "./rank-table";
import { say } from "./words";

const MOST_WAITERS = 12;
const MOST_CHOSEN_WAITERS = 8;
const MOST_CAUSES = 6;
const table = { ...tableState(), sort: { field: 2, direction: -1 as const } };

interface End {
  name: string;
  text: string;
  ranks: number[];
  ns: number;
  colour: string;
}

const total = (rows: readonly Blame[]) => sum(rows, (row) => row.WaitNs);

function causeColour(rank: number | null): string {
  const finding = suspects().get(rank ?? -1);
  return colour(finding === undefined ? "other" : finding === 0 ? "hot" : "warm");
}

function causesOf(shown: readonly Blame[]): { causes: End[]; causeOf: (row: Blame) => string } {
  const all = [...groupBy(shown, (row) => row.WaitedFor)].map(([rank, rows]) => ({ rank, ns: total(rows) }));
  const top = all
    .filter(({ rank }) => rank !== null)
    .sort((a, b) => b.ns - a.ns)
    .slice(0, MOST_CAUSES);
  const named = new Set(top.map(({ rank }) => rank));
  const rest = all.filter(({ rank }) => !named.has(rank));
  const causes = top.map(({ rank, ns }) => ({
    name: `for ${rank}`,
    text: say("rank", rank ?? ""),
    ranks: rank === null ? [] : [rank],
    ns,
    colour: causeColour(rank),
  }));
  if (rest.length)
    causes.push({
      name: "rest",
      text: say("others"),
      ranks: [],
      ns: sum(rest, ({ ns }) => ns),
      colour: colour("idle"),
    });
  return { causes, causeOf: (row) => (named.has(row.WaitedFor) ? `for ${row.WaitedFor}` : "rest") };
}

export function waitsCard(by: Arrangement): HTMLElement {
  const wanted = filter.value.ranks && new Set<number | null>(filter.value.ranks);
  const shown = blames().filter(
    (row) => row.WaitNs > 0 && (!wanted || wanted.has(row.Rank) || wanted.has(row.WaitedFor)),
  );
  if (!shown.length) return card(say("waits"), say("noWaits"), null);

  const waiting = new Set(shown.map((row) => row.Rank));
  const members = ranks().filter((rank) => waiting.has(rank.Rank));
  // The filter's own ranks get most of the room, and never share a bin with those that only waited for them.
  const own = binsOf(
    members.filter((rank) => !wanted || wanted.has(rank.Rank)),
    by,
    wanted ? MOST_CHOSEN_WAITERS : MOST_WAITERS,
  );
  const bins = [
    ...own,
    ...binsOf(
      members.filter((rank) => wanted && !wanted.has(rank.Rank)),
      by,
      MOST_WAITERS - own.length || 1,
    ),
  ];
  const places = placesIn(bins);
  const byBin = groupBy(shown, (row) => places.get(row.Rank));
  const { causes, causeOf } = causesOf(shown);
  const waiters = bins.map((bin, place) => {
    const ids = idsOf(bin.ranks);
    const isRun = (ids.at(-1) ?? 0) - (ids[0] ?? 0) < ids.length;
    const text = isRun ? binName(bin) : say("fromRanks", count(ids.length), ids[0] ?? "");
    return { name: `by ${place}`, text, ranks: ids, ns: total(byBin.get(place) ?? []), colour: colour("other") };
  });
  const ends = new Map([...waiters, ...causes].map((end) => [end.name, end]));
  const flows = waiters.flatMap((waiter, place) =>
    [...groupBy(byBin.get(place) ?? [], causeOf)].map(([target, rows]) => ({
      source: waiter.name,
      target,
      value: total(rows),
    })),
  );
  const whole = total(shown);
  const node = (end: End, text: string, position: "left" | "right") => ({
    name: end.name,
    itemStyle: { color: end.colour },
    label: { position, formatter: () => text },
  });
  const fields = [
    rankField<Blame>((row) => row.Rank),
    rankField<Blame>((row) => row.WaitedFor, say("waitedFor")),
    durationField<Blame>(say("waited"), (row) => row.WaitNs),
  ];

  return chartCard({
    title: say("waits"),
    about: say("aboutWaits"),
    numbers: () => dataTable(say("waits"), shown, fields, table, 10),
    chart: {
      name: "waits",
      height: Math.min(394, 100 + 51 * Math.max(waiters.length, causes.length)),
      option: () => ({
        series: {
          type: "sankey",
          left: 16 + 6.5 * Math.max(...waiters.map(({ text }) => text.length)),
          right: 130,
          top: 8,
          bottom: 10,
          nodeWidth: 10,
          nodeGap: 13,
          layoutIterations: 0,
          draggable: false,
          emphasis: { focus: "adjacency" },
          label: { color: colour("text"), fontSize: LABEL_SIZE },
          lineStyle: { color: "target", opacity: 0.32 },
          data: [
            ...waiters.map((end) => node(end, end.text, "left")),
            ...causes.map((end) => node(end, `${end.text} · ${percent(end.ns / whole)}`, "right")),
          ],
          links: flows,
        },
      }),
      hover({ dataType, dataIndex }) {
        const flow = flows[dataIndex];
        const end = [...ends.values()][dataIndex];
        const [title, ns] =
          dataType === "edge" && flow
            ? [`${ends.get(flow.source)?.text} → ${ends.get(flow.target)?.text}`, flow.value]
            : [end?.text ?? "", end?.ns ?? 0];
        return [title, [say("waited"), duration(ns)], [say("ofWaiting"), percent(ns / whole)]];
      },
      click({ dataType, dataIndex }) {
        const end = dataType === "edge" ? ends.get(flows[dataIndex]?.target ?? "") : [...ends.values()][dataIndex];
        if (end?.ranks.length) toggle("ranks", ascending(end.ranks));
      },
    },
  });
}
