// Small operations on lists, safe at any length: Math.max(...list) is not.

export function sum<Item>(items: readonly Item[], value: (item: Item) => number | null): number {
  return items.reduce((total, item) => total + (value(item) ?? 0), 0);
}

/** The first of the items with the greatest value. */
export function greatest<Item>(items: readonly Item[], value: (item: Item) => number | null): Item | undefined {
  let [best, most] = [items[0], -Infinity];
  for (const item of items) {
    const own = value(item) ?? -Infinity;
    if (own > most) [best, most] = [item, own];
  }
  return best;
}

/** The greatest value, or 0 if that is more. */
export function most<Item>(items: readonly Item[], value: (item: Item) => number | null): number {
  return items.reduce((found, item) => Math.max(found, value(item) ?? 0), 0);
}

/** In the order of each group's first item. */
export function groupBy<Item, Key>(items: readonly Item[], key: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const own = key(item);
    if (groups.get(own)?.push(item) === undefined) groups.set(own, [item]);
  }
  return groups;
}

export function chunks<Item>(items: readonly Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}

export function ascending(numbers: Iterable<number>): number[] {
  return [...new Set(numbers)].sort((a, b) => a - b);
}

/** As the diagnosis takes it: of two ranks, the quicker is the norm. */
export function lowerMedian(values: readonly (number | null)[]): number | null {
  const known = Float64Array.from(values.filter((value) => value !== null)).sort();
  return known[(known.length - 1) >> 1] ?? null;
}
