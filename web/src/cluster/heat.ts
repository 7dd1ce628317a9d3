// Rank by step. A cell that stands for several shows the worst, so that one slow rank in thousands is never averaged away.
import { chartCard } from "../charts/chart";
import { categoryAxis, chosenLast, grid, heatScale, heatSeries } from "../charts/parts";
import { type Child, h } from "../core/dom";
import { filter } from "../core/filter";
import { count, duration, signedDuration } from "../core/format";
import { ascending, chunks, most } from "../core/lists";
import { dataTable, type Field, tableState } from "../widgets/table";
import { hasGroups, LEFT, rankAxes, RIGHT } from "./axes";
import { fullHeat, type Metric, rankById, type Reading, readings, sizes, steps } from "./data";
import { type Bin, binName, binNote, idsOf, placesIn, rankName, singleRank } from "./layout";
import { rankField } from "./rank-table";
import { say } from "./words";

const MOST_ROWS = 40;
const WHOLE_CAPTURE = -1;
const table = { ...tableState(), sort: { field: 3, direction: -1 as const } };

function stepName(step: number | null): string {
  return step === null || step === WHOLE_CAPTURE ? say("wholeCapture") : say("step", step);
}

function numbers(shown: Reading[], metric: Metric): Child {
  const fields: Field<Reading>[] = [
    rankField(({ row }) => row.Rank),
    { title: say("stepTitle"), value: ({ row }) => row.Step, isNumber: true },
    { title: say(metric), value: ({ value }) => value, show: ({ value }) => duration(value), isNumber: true },
    {
      title: say("excess"),
      value: ({ excess }) => excess,
      show: ({ excess }) => signedDuration(excess),
      isNumber: true,
    },
  ];
  const { step } = filter.value;
  return dataTable(
    say("heat"),
    shown.filter(({ row }) => step === undefined || row.Step === step),
    fields,
    table,
    10,
  );
}

export function heatCard(bins: readonly Bin[], metric: Metric, controls: Child): HTMLElement {
  const ids = ascending(steps().map((row) => row.Step ?? WHOLE_CAPTURE));
  const rows = chunks(ids, Math.ceil(ids.length / MOST_ROWS));
  const rowOf = new Map(rows.flatMap((part, y) => part.map((id) => [id, y] as const)));
  const places = placesIn(bins);
  const shown = readings(metric).filter(({ row }) => places.has(row.Rank));
  const worst = new Map<number, Reading>();
  for (const reading of shown) {
    const cell =
      (rowOf.get(reading.row.Step ?? WHOLE_CAPTURE) ?? 0) * bins.length + (places.get(reading.row.Rank) ?? 0);
    if (reading.excess > (worst.get(cell)?.excess ?? -Infinity)) worst.set(cell, reading);
  }

  const scale = fullHeat(most(readings(metric), ({ excess }) => Math.abs(excess)));
  const [rank, { step }] = [singleRank(), filter.value];
  const cells = chosenLast(
    [...worst].map(([cell, reading]) => {
      const [x, y] = [cell % bins.length, Math.floor(cell / bins.length)];
      const isFaded = step !== undefined && rowOf.get(step) !== y;
      return { x, y, heat: reading.excess / scale, reading, isFaded, isChosen: reading.row.Rank === rank && !isFaded };
    }),
  );
  const rowHeight = Math.max(12, Math.min(40, 240 / rows.length));
  const top = hasGroups(bins) ? 24 : 2;

  return chartCard({
    title: say("heat"),
    about:
      say(metric === "stepTime" ? "aboutStepHeat" : "aboutHeat") +
      binNote(bins) +
      (rows.length < ids.length ? ` ${say("binnedSteps")}` : ""),
    controls,
    numbers: () => numbers(shown, metric),
    below:
      ids.length < sizes().Steps &&
      h("p", { class: "notice" }, say("someSteps", count(ids.length), count(sizes().Steps))),
    chart: {
      name: "rank-by-step",
      height: Math.ceil(top + rows.length * rowHeight + 52),
      isDense: cells.length > 1500,
      option(width) {
        const column = (width - LEFT - RIGHT) / bins.length;
        const hasText = column >= 54 && rowHeight >= 18;
        return {
          grid: grid(LEFT, top, RIGHT, 52),
          xAxis: rankAxes(bins, width - LEFT - RIGHT),
          yAxis: {
            ...categoryAxis(rows.map(([id]) => (id === WHOLE_CAPTURE ? "" : stepName(id ?? null)))),
            inverse: true,
          },
          visualMap: heatScale(signedDuration(-scale), signedDuration(scale)),
          series: heatSeries(
            hasText ? cells.map((cell) => ({ ...cell, text: duration(cell.reading.value) })) : cells,
            Math.min(column, rowHeight),
          ),
        };
      },
      hover({ dataIndex }) {
        const cell = cells[dataIndex];
        const [bin, member] = [bins[cell?.x ?? -1], rankById().get(cell?.reading.row.Rank ?? -1)];
        if (!cell || !bin || !member) return undefined;
        return [
          `${rankName(member)} · ${stepName(cell.reading.row.Step)}`,
          [say(metric), duration(cell.reading.value)],
          [say("excess"), signedDuration(cell.reading.excess)],
          bin.ranks.length > 1 && [say("worstOf"), binName(bin)],
        ];
      },
      click({ dataIndex }) {
        const cell = cells[dataIndex];
        const bin = bins[cell?.x ?? -1];
        if (!cell || !bin) return;
        if (bin.ranks.length > 1) filter.set({ ranks: idsOf(bin.ranks) });
        else filter.set({ ranks: idsOf(bin.ranks), step: cell.reading.row.Step ?? undefined });
      },
    },
  });
}
