// Numbers as people read them.

const NOTHING = "–";

export function count(value: number | null): string {
  return value === null ? NOTHING : value.toLocaleString("en-US", { maximumFractionDigits: 0 });
}

function threeDigits(value: number): string {
  const size = Math.abs(value);
  return value.toFixed(size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2);
}

export function duration(ns: number | null): string {
  if (ns === null || Number.isNaN(ns)) return NOTHING;
  const size = Math.abs(ns);
  if (size < 999.5) return ns ? `${ns.toFixed(0)} ns` : "0";
  if (size < 999.5e3) return `${threeDigits(ns / 1e3)} µs`;
  return size < 999.5e6 ? `${threeDigits(ns / 1e6)} ms` : `${threeDigits(ns / 1e9)} s`;
}

export function signedDuration(ns: number | null): string {
  return ns ? (ns > 0 ? "+" : "−") + duration(Math.abs(ns)) : ns === 0 ? "±0" : NOTHING;
}

/** For an axis: "50 ms", not "50.0 ms". */
export function roundDuration(ns: number): string {
  return duration(ns).replace(/\.0+ |(\.\d)0 /, "$1 ");
}

/** 0.125 is "12.5%". */
export function percent(share: number | null): string {
  if (share !== null && share > 0 && share < 0.0005) return "<0.1%";
  return share === null || !Number.isFinite(share) ? NOTHING : `${(share * 100).toFixed(1)}%`;
}

export function bytes(size: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(size, 1)) / 10), 4);
  return power ? `${threeDigits(size / 1024 ** power)} ${"KMGT".charAt(power - 1)}iB` : `${size.toFixed(0)} B`;
}

export function plainNumber(value: number): string {
  return Number.isInteger(value) || Math.abs(value) >= 1000 ? count(value) : String(+value.toPrecision(3));
}

/** By the name of a unit in the findings' tables. */
export function quantity(value: number | null, unit: string | null): string {
  if (value === null) return NOTHING;
  if (unit === "ns") return duration(value);
  if (unit === "share") return percent(value);
  if (unit === "bytes") return bytes(value);
  if (unit === "times") return `${value.toFixed(2)}×`;
  return unit === null || unit === "number" ? plainNumber(value) : `${plainNumber(value)} ${unit}`;
}

/** "0-7, 64", cut short after a few ranges. The numbers ascend. */
export function ranges(numbers: readonly number[], most = 6): string {
  const runs: [number, number][] = [];
  for (const number of numbers) {
    const last = runs.at(-1);
    if (last?.[1] === number - 1) last[1] = number;
    else runs.push([number, number]);
  }
  const shown = runs.slice(0, most).map(([first, last]) => (first === last ? first : `${first}–${last}`));
  return shown.join(", ") + (runs.length > most ? `, … (${count(numbers.length)})` : "");
}
