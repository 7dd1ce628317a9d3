// Laying any number of ranks along an axis: in order, in groups, and in bins where they are too many for a column each.
import { type Filter, filter, toggle } from "../core/filter";
import { count, ranges } from "../core/format";
import { ascending, chunks, groupBy } from "../core/lists";
import { type Rank, ranks } from "./data";
import { say } from "./words";

const GROUP_OF = {
  byRank: () => null,
  byHost: (rank: Rank) => rank.Host,
  byTp: (rank: Rank) => rank.Tp,
  byPp: (rank: Rank) => rank.Pp ?? rank.Stage,
  byDp: (rank: Rank) => rank.Dp,
};
export type Arrangement = keyof typeof GROUP_OF;

/** Those that make a difference in this job. */
export function arrangements(): Arrangement[] {
  const all = Object.keys(GROUP_OF) as Arrangement[];
  return all.filter((by) => by === "byRank" || new Set(ranks().map<unknown>(GROUP_OF[by])).size > 1);
}

export interface Group {
  name: string;
  ranks: Rank[];
}

export function groupsOf(shown: readonly Rank[], by: Arrangement): Group[] {
  const groups = [...groupBy<Rank, string | number | null>(shown, GROUP_OF[by])];
  if (by !== "byHost") groups.sort(([a], [b]) => Number(a) - Number(b));
  const nameOf = (key: string | number | null) =>
    by === "byRank" ? "" : by === "byHost" ? String(key ?? "?") : `${say(by)} ${key ?? "?"}`;
  return groups.map(([key, members]) => ({ name: nameOf(key), ranks: members }));
}

export interface Bin {
  ranks: Rank[];
  /** The names of the groups that it has ranks of. */
  groups: string[];
}

/** At most `most` bins. A large group is split, and small ones are joined whole. */
export function binsOf(shown: readonly Rank[], by: Arrangement, most: number): Bin[] {
  const groups = groupsOf(shown, by);
  for (let size = Math.ceil(shown.length / most); ; size = Math.ceil(size * 1.1)) {
    const bins: Bin[] = [];
    let isOpen = false;
    for (const group of groups) {
      const last = bins.at(-1);
      if (isOpen && last && last.ranks.length + group.ranks.length <= size) {
        last.ranks.push(...group.ranks);
        last.groups.push(group.name);
        continue;
      }
      bins.push(...chunks(group.ranks, size).map((part) => ({ ranks: part, groups: [group.name] })));
      isOpen = group.ranks.length < size;
    }
    if (bins.length <= most) return bins;
  }
}

export function idsOf(members: readonly Rank[]): number[] {
  return ascending(members.map((rank) => rank.Rank));
}

/** Each rank's bin. */
export function placesIn(bins: readonly Bin[]): Map<number, number> {
  return new Map(bins.flatMap((bin, place) => bin.ranks.map((rank) => [rank.Rank, place] as const)));
}

export function binName(bin: Bin): string {
  const ids = idsOf(bin.ranks);
  return say(ids.length > 1 ? "ranks" : "rank", ranges(ids, 3));
}

export function rankName({ Rank, Host, Device }: Rank): string {
  return (
    say("rank", Rank) + (Host === null ? "" : ` · ${Host}`) + (Device === null ? "" : ` · ${say("device", Device)}`)
  );
}

export function binLabels(bins: readonly Bin[]): string[] {
  return bins.map((bin) => String(bin.ranks[0]?.Rank));
}

export function chooseBin(bin: Bin | undefined): void {
  if (bin) toggle("ranks", idsOf(bin.ranks));
}

/** For a chart's caption, where its columns are not single ranks. */
export function binNote(bins: readonly Bin[]): string {
  const size = Math.max(...bins.map((bin) => bin.ranks.length));
  return size > 1 ? ` ${say("binned", count(size))}` : "";
}

const NEIGHBOURS = 32;

/** What the charts cover: the filter's ranks, or, if it has only one, that rank among its neighbours. */
export function ranksInSight(by: Arrangement, { ranks: chosen }: Filter = filter.value): Rank[] {
  if (!chosen) return ranks();
  const wanted = new Set(chosen);
  if (chosen.length > 1) return ranks().filter((rank) => wanted.has(rank.Rank));
  const ordered = groupsOf(ranks(), by).flatMap((group) => group.ranks);
  const place = ordered.findIndex((rank) => wanted.has(rank.Rank));
  return place < 0 ? [] : (chunks(ordered, NEIGHBOURS)[Math.floor(place / NEIGHBOURS)] ?? []);
}

/** The rank that is outlined. */
export function singleRank(): number | undefined {
  return filter.value.ranks?.length === 1 ? filter.value.ranks[0] : undefined;
}
