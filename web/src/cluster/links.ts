// The bandwidth from each rank to each other. A cell that stands for several links shows the slowest.
import { chartCard } from "../charts/chart";
import { categoryAxis, grid, heatScale, heatSeries } from "../charts/parts";
import { h } from "../core/dom";
import { filter } from "../core/filter";
import { bytes, count, plainNumber, quantity } from "../core/format";
import { ascending, most } from "../core/lists";
import { colour } from "../core/theme";
import { card } from "../widgets/controls";
import { dataTable, type Field, tableState } from "../widgets/table";
import { labelInterval } from "./axes";
import { type Link, links, ranks, sizes } from "./data";
import { type Arrangement, binLabels, binsOf, placesIn } from "./layout";
import { rankField } from "./rank-table";
import { say } from "./words";

const MOST_BINS = 64;
const LEAST_SCALE = 0.25;
const NO_TIMES = {
  StepNs: null,
  WorkNs: null,
  ExposedNs: null,
  IdleNs: null,
  WaitNs: null,
  BlamedNs: null,
  ExcessNs: null,
};
const UNKNOWN = { Host: null, Device: null, Stage: null, Tp: null, Pp: null, Dp: null, ...NO_TIMES };
const table = { ...tableState(), sort: { field: 5, direction: 1 as const } };

/** Bytes a nanosecond are GB/s. */
const bandwidth = (link: Link) => link.Bytes / link.TimeNs;

function fields(): Field<Link>[] {
  return [
    rankField((link) => link.Source, say("from")),
    rankField((link) => link.Target, say("to")),
    { title: say("transport"), value: (link) => link.Transport },
    { title: say("moved"), value: (link) => link.Bytes, show: (link) => bytes(link.Bytes), isNumber: true },
    { title: "GB/s", value: bandwidth, show: (link) => bandwidth(link).toFixed(2), isNumber: true },
    { title: say("speed"), value: (link) => link.Speed, show: (link) => quantity(link.Speed, "times"), isNumber: true },
  ];
}

export function linksCard(by: Arrangement): HTMLElement {
  const wanted = filter.value.ranks && new Set(filter.value.ranks);
  const shown = links().filter((link) => !wanted || wanted.has(link.Source) || wanted.has(link.Target));
  if (!shown.length) return card(say("links"), say(links().length ? "noLinksHere" : "noLinks"), null);

  // A link may end at a rank that was not profiled.
  const ends = new Set(shown.flatMap((link) => [link.Source, link.Target]));
  const known = ranks().filter((rank) => ends.delete(rank.Rank));
  const unknown = ascending(ends).map((Rank) => ({ ...UNKNOWN, Rank }));
  const bins = binsOf(
    [...known, ...unknown].sort((a, b) => a.Rank - b.Rank),
    by,
    MOST_BINS,
  );
  const places = placesIn(bins);
  const slowest = new Map<number, Link>();
  for (const link of shown) {
    const cell = (places.get(link.Source) ?? 0) * bins.length + (places.get(link.Target) ?? 0);
    const other = slowest.get(cell);
    if (!other || (link.Speed ?? Infinity) < (other.Speed ?? Infinity)) slowest.set(cell, link);
  }
  const scale = Math.min(
    1,
    Math.max(
      LEAST_SCALE,
      most(links(), (link) => 1 - (link.Speed ?? 1)),
    ),
  );
  const cells = [...slowest].map(([cell, link]) => ({
    x: cell % bins.length,
    y: Math.floor(cell / bins.length),
    heat: Math.max(-1, (1 - (link.Speed ?? 1)) / scale),
    link,
  }));
  const labels = binLabels(bins);
  const side = Math.min(320, bins.length * 64);
  const axis = (name: string, pixels: number, nameGap: number) => {
    const plain = categoryAxis(labels);
    return {
      ...plain,
      name,
      axisLine: { lineStyle: { color: colour("line") }, onZero: false },
      nameLocation: "middle" as const,
      nameGap,
      axisLabel: { ...plain.axisLabel, interval: labelInterval(labels, pixels) },
    };
  };

  return chartCard({
    title: say("links"),
    about: say("aboutLinks") + (places.size > bins.length ? ` ${say("binnedLinks")}` : ""),
    numbers: () => dataTable(say("links"), shown, fields(), table, 10),
    below:
      links().length < sizes().Links &&
      h("p", { class: "notice" }, say("someLinks", count(links().length), count(sizes().Links))),
    chart: {
      name: "links",
      height: side + 74,
      isDense: cells.length > 1500,
      option(width) {
        const across = Math.min(width - 70, side * 1.45);
        const margin = (width - across - 50) / 2;
        const hasText = across / bins.length >= 30;
        return {
          grid: grid(margin + 50, 2, margin, 72),
          xAxis: axis(say("toRank"), across, 26),
          yAxis: {
            ...axis(say("fromRank"), side * 1.3, 16 + 7 * most(labels, (label) => label.length)),
            inverse: true,
          },
          visualMap: heatScale(quantity(1 + scale, "times"), quantity(1 - scale, "times")),
          series: heatSeries(
            hasText
              ? cells.map((cell) => ({
                  ...cell,
                  text: cell.link.Speed === null ? "·" : plainNumber(+bandwidth(cell.link).toFixed(1)),
                }))
              : cells,
            side / bins.length,
          ),
        };
      },
      hover({ dataIndex }) {
        const link = cells[dataIndex]?.link;
        return (
          link && [
            say("link", link.Source, link.Target),
            [say("transport"), link.Transport ?? "?"],
            [say("bandwidth"), quantity(bandwidth(link), "GB/s")],
            [say("speed"), quantity(link.Speed, "times")],
            [say("moved"), bytes(link.Bytes)],
          ]
        );
      },
      click({ dataIndex }) {
        const link = cells[dataIndex]?.link;
        if (link) filter.set({ ranks: ascending([link.Source, link.Target]) });
      },
    },
  });
}
