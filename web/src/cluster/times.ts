// Each rank's compute, exposed communication and idle time.
import { chartCard } from "../charts/chart";
import { grid, legend, valueAxis } from "../charts/parts";
import { filter } from "../core/filter";
import { duration, roundDuration } from "../core/format";
import { greatest } from "../core/lists";
import { colour } from "../core/theme";
import { dataTable, tableState } from "../widgets/table";
import { LEFT, rankAxes, RIGHT } from "./axes";
import { METRICS, type Rank, readings, steps } from "./data";
import { type Bin, binName, binNote, chooseBin, rankName, singleRank } from "./layout";
import { rankFields } from "./rank-table";
import { say } from "./words";

const PARTS = [
  ["compute", "compute"],
  ["exposed", "communication"],
  ["idle", "idle"],
] as const;
const table = tableState();

/** Gives a rank with the times of the filter's step in place of its means. */
function inChosenStep(): (rank: Rank) => Rank {
  const { step } = filter.value;
  if (step === undefined) return (rank) => rank;
  const rows = new Map(
    steps()
      .filter((row) => row.Step === step)
      .map((row) => [row.Rank, row]),
  );
  const excess = new Map(
    readings("own")
      .filter(({ row }) => row.Step === step)
      .map((own) => [own.row.Rank, own.excess]),
  );
  const none = { StepNs: null, WorkNs: null, ExposedNs: null, IdleNs: null };
  return (rank) => ({ ...rank, ...(rows.get(rank.Rank) ?? none), ExcessNs: excess.get(rank.Rank) ?? null });
}

export function timesCard(bins: readonly Bin[]): HTMLElement {
  const timed = inChosenStep();
  const shown = bins.map((bin) => greatest(bin.ranks.map(timed), (rank) => rank.ExcessNs) as Rank);
  const [chosen, { step }] = [singleRank(), filter.value];
  return chartCard({
    title: say("times"),
    about: (step === undefined ? say("aboutTimes") : say("aboutStepTimes", step)) + binNote(bins),
    numbers: () =>
      dataTable(
        say("times"),
        bins.flatMap((bin) => bin.ranks.map(timed)),
        rankFields(),
        table,
        10,
      ),
    chart: {
      name: "rank-times",
      height: 230,
      option: (width) => ({
        grid: grid(LEFT, 8, RIGHT, 52),
        legend: legend(),
        xAxis: rankAxes(bins, width - LEFT - RIGHT)[0],
        yAxis: valueAxis(roundDuration),
        series: PARTS.map(([metric, token]) => ({
          type: "bar",
          name: say(metric),
          stack: "step",
          color: colour(token),
          barCategoryGap: "22%",
          barMaxWidth: 72,
          data: shown.map((rank) => ({
            value: METRICS[metric](rank),
            itemStyle: { opacity: chosen === undefined || chosen === rank.Rank ? 1 : 0.4 },
          })),
        })),
      }),
      hover({ dataIndex }) {
        const [rank, bin] = [shown[dataIndex], bins[dataIndex]];
        if (!rank || !bin) return undefined;
        const parts = PARTS.map(([metric]): [string, string] => [say(metric), duration(METRICS[metric](rank))]);
        return [rankName(rank), ...parts, bin.ranks.length > 1 && [say("worstOf"), binName(bin)]];
      },
      click: ({ dataIndex }) => chooseBin(bins[dataIndex]),
    },
  });
}
