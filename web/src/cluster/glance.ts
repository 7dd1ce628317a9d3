// Every rank as one tile, for the overview.
import { chartCard } from "../charts/chart";
import { categoryAxis, chosenLast, grid, heatScale, heatSeries } from "../charts/parts";
import { filter } from "../core/filter";
import { duration, signedDuration } from "../core/format";
import { most } from "../core/lists";
import { showView } from "../core/view";
import { fullHeat, ranks } from "./data";
import { rankName } from "./layout";
import { say } from "./words";

export function glanceCard(): HTMLElement {
  const all = ranks();
  // A power of two keeps a host's ranks in one row.
  const across = Math.min(all.length, 2 ** Math.round(Math.log2(Math.sqrt(all.length * 2.5))));
  const down = Math.ceil(all.length / across);
  const scale = fullHeat(most(all, (rank) => Math.abs(rank.ExcessNs ?? 0)));
  const wanted = filter.value.ranks && new Set(filter.value.ranks);
  const cells = chosenLast(
    all.map((rank, place) => ({
      x: place % across,
      y: Math.floor(place / across),
      heat: (rank.ExcessNs ?? 0) / scale,
      isChosen: wanted?.has(rank.Rank),
      rank,
    })),
  );
  const height = Math.min(down * 96, down > 32 ? 320 : 256);
  const firsts = Array.from({ length: down }, (_, row) => String(all[row * across]?.Rank));

  return chartCard({
    title: say("glance"),
    about: say("aboutGlance"),
    chart: {
      name: "ranks",
      height: height + 28,
      isDense: all.length > 256,
      option(width) {
        const size = Math.min(width / across, height / down);
        const text = ({ Rank, ExcessNs }: (typeof all)[0]) =>
          size >= 56 ? `${say("rank", Rank)}\n${signedDuration(ExcessNs)}` : String(Rank);
        const hasText = size >= 28;
        const rows = categoryAxis(firsts);
        return {
          grid: grid(hasText ? 0 : 38, 4, 0, 28),
          xAxis: { ...categoryAxis(Array.from({ length: across }, (_, x) => String(x))), show: false },
          yAxis: {
            ...rows,
            inverse: true,
            show: !hasText,
            axisLabel: { ...rows.axisLabel, interval: 2 ** Math.max(0, Math.ceil(Math.log2(down / 10))) - 1 },
          },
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
        const rank = cells[dataIndex]?.rank;
        if (!rank) return;
        filter.set({ ranks: [rank.Rank] });
        showView("cluster");
      },
    },
  });
}
