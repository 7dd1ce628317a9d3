// The blocks of src/report/facts/shares.h.
import type { OpClass } from "../core/classes";
import { blockColumns, blockRows, once } from "../core/data";

export type Side = "device" | "host";

export interface Share {
  Side: Side;
  Class: OpClass;
  /** Null for the class's other operators together. */
  Operator: string | null;
  Count: number;
  TotalNs: number;
  MaxNs: number;
}

export const allShares = once(() =>
  blockRows<Share>("shares").map((row) => ({ ...row, TotalNs: Number(row.TotalNs) })),
);

// By column: there may be a hundred thousand rows.
const byRank = once(() => {
  const [rank = [], row = [], count = [], total = [], longest = []] = blockColumns("shares-by-rank").map(
    ({ cells }) => cells as number[],
  );
  return { rank, row, count, total, longest, held: new Set(rank) };
});

/** The sums over those of the ranks that the page holds one by one, and which those are. */
export function sharesOf(ranks: readonly number[]): { shares: Share[]; held: number[] } {
  const { rank, row, count, total, longest, held } = byRank();
  const wanted = new Set(ranks);
  const sums = allShares().map((share) => ({ ...share, Count: 0, TotalNs: 0, MaxNs: 0 }));
  rank.forEach((own, i) => {
    const share = wanted.has(own) && sums[row[i] ?? -1];
    if (!share) return;
    share.Count += count[i] ?? 0;
    share.TotalNs += Number(total[i] ?? 0);
    share.MaxNs = Math.max(share.MaxNs, longest[i] ?? 0);
  });
  return { shares: sums.filter((share) => share.Count > 0), held: ranks.filter((own) => held.has(own)) };
}
