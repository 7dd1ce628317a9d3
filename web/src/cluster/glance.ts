// Every rank as one tile, for the overview. In a very large job a tile is the worst of a few ranks.
import { chartCard } from "../charts/chart";
import { categoryAxis, chosenLast, grid, heatScale, heatSeries } from "../charts/parts";
import { filter } from "../core/filter";
import { count, duration, signedDuration } from "../core/format";
import { chunks, greatest, most } from "../core/lists";
import { showView } from "../core/view";
import { suspects } from "../findings/data";
import { fullHeat, type Rank, ranks } from "./data";
import { idsOf, rankName } from "./layout";
import { say } from "./words";

const MOST_TILES = 2048;

export function glanceCard(): HTMLElement {
  const all = ranks();
  // Powers of two keep a host's ranks together.
  const ranksOfTile = 2 ** Math.max(0, Math.ceil(Math.log2(all.length / MOST_TILES)));
  const tiles = chunks(all, ranksOfTile);
  const across = Math.min(tiles.length, 2 ** Math.round(Math.log2(Math.sqrt(tiles.length * 1.5))));
  const down = Math.ceil(tiles.length / across);
  const scale = fullHeat(most(all, (rank) => Math.abs(rank.ExcessNs ?? 0)));
  // A slow link's ends are not slow themselves, so only an outline shows them. It says nothing if most ranks have it.
  const hasFewSuspects = suspects().size > 0 && suspects().size <= all.length / 4;
  const outlined = filter.value.ranks ? new Set(filter.value.ranks) : hasFewSuspects ? suspects() : undefined;
  const cells = chosenLast(
    tiles.map((members, place) => {
      const rank = greatest(members, (member) => member.ExcessNs) as Rank;
      const isChosen = members.some((member) => outlined?.has(member.Rank));
      return {
        x: place % across,
        y: Math.floor(place / across),
        heat: (rank.ExcessNs ?? 0) / scale,
        isChosen,
        rank,
        members,
      };
    }),
  );
  const height = Math.min(down * 118, 304);
  const rows = categoryAxis(chunks(tiles, across).map((row) => String(row[0]?.[0]?.Rank)));
  const about = [
    say("aboutGlance"),
    ranksOfTile > 1 && say("tiled", count(ranksOfTile)),
    outlined === suspects() && say("outlined"),
  ];

  return chartCard({
    title: say("glance"),
    about: about.filter(Boolean).join(" "),
    chart: {
      name: "ranks",
      height: height + 32,
      isDense: tiles.length > 256,
      option(width) {
        const size = Math.min(width / across, height / down);
        const text = ({ Rank, ExcessNs }: Rank) =>
          size >= 56 ? `${say("rank", Rank)}\n${signedDuration(ExcessNs)}` : String(Rank);
        const hasText = size >= 28;
        const interval = 2 ** Math.max(0, Math.ceil(Math.log2(down / 10))) - 1;
        return {
          grid: grid(hasText ? 2 : 42, 4, 2, 28),
          xAxis: { ...categoryAxis(Array.from({ length: across }, (_, x) => String(x))), show: false },
          yAxis: { ...rows, inverse: true, show: !hasText, axisLabel: { ...rows.axisLabel, interval } },
          visualMap: heatScale(signedDuration(-scale), signedDuration(scale)),
          series: heatSeries(hasText ? cells.map((cell) => ({ ...cell, text: text(cell.rank) })) : cells, size),
        };
      },
      hover({ dataIndex }) {
        const rank = cells[dataIndex]?.rank;
        return (
          rank && [
            rankName(rank),
            [say("excess"), signedDuration(rank.ExcessNs)],
            [say("compute"), duration(rank.WorkNs)],
            [say("idle"), duration(rank.IdleNs)],
            [say("blamed"), duration(rank.BlamedNs)],
          ]
        );
      },
      click({ dataIndex }) {
        const members = cells[dataIndex]?.members;
        if (!members) return;
        filter.set({ ranks: idsOf(members) });
        showView("cluster");
      },
    },
  });
}
