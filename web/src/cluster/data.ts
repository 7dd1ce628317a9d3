// The blocks of src/report/facts/cluster.h.
import { blockRows, once } from "../core/data";
import { groupBy, lowerMedian } from "../core/lists";

export interface Times {
  StepNs: number | null;
  WorkNs: number | null;
  ExposedNs: number | null;
  IdleNs: number | null;
}

export interface Rank extends Times {
  Rank: number;
  Host: string | null;
  Device: number | null;
  Stage: number | null;
  Tp: number | null;
  Pp: number | null;
  Dp: number | null;
  WaitNs: number | null;
  BlamedNs: number | null;
  ExcessNs: number | null;
}

export interface RankStep extends Times {
  Rank: number;
  /** Null in a capture that has no steps. */
  Step: number | null;
}

export interface Link {
  Source: number;
  Target: number;
  Transport: string | null;
  Bytes: number;
  TimeNs: number;
  Speed: number | null;
}

export interface Blame {
  Rank: number;
  WaitedFor: number | null;
  WaitNs: number;
}

export const ranks = once(() => blockRows<Rank>("ranks"));
export const rankById = once(() => new Map(ranks().map((rank) => [rank.Rank, rank])));
export const steps = once(() => blockRows<RankStep>("steps"));
export const links = once(() => blockRows<Link>("links"));
export const blames = once(() => blockRows<Blame>("blames"));
/** How many the results have, which may be more than the page holds. */
export const sizes = once(
  () => blockRows<{ Steps: number; Links: number }>("cluster-sizes")[0] ?? { Steps: 0, Links: 0 },
);

export const METRICS = {
  own: (times: Times) => (times.WorkNs === null || times.IdleNs === null ? null : times.WorkNs + times.IdleNs),
  compute: (times: Times) => times.WorkNs,
  exposed: (times: Times) => times.ExposedNs,
  idle: (times: Times) => times.IdleNs,
  stepTime: (times: Times) => times.StepNs,
};
export type Metric = keyof typeof METRICS;

export interface Reading {
  row: RankStep;
  value: number;
  /** Over the median of its peers. */
  excess: number;
}

const readingsOf = new Map<Metric, Reading[]>();

/** A rank's peers are its pipeline stage in the same step. All ranks share a step's time, so that is compared across steps. */
export function readings(metric: Metric): Reading[] {
  const peersOf = (row: RankStep) => (metric === "stepTime" ? "" : `${rankById().get(row.Rank)?.Stage} ${row.Step}`);
  const compare = (peers: RankStep[]) => {
    const usual = lowerMedian(peers.map(METRICS[metric])) ?? 0;
    return peers.flatMap((row) => {
      const value = METRICS[metric](row);
      return value === null ? [] : [{ row, value, excess: value - usual }];
    });
  };
  const found = readingsOf.get(metric) ?? [...groupBy(steps(), peersOf).values()].flatMap(compare);
  readingsOf.set(metric, found);
  return found;
}

/** The excess that gets the full colour: the greatest, but at least 5% of a step, so that a healthy job looks calm. */
export function fullHeat(greatestExcess: number): number {
  return Math.max(greatestExcess, 0.05 * (lowerMedian(ranks().map((rank) => rank.StepNs)) ?? 0), 1);
}
