// The one filter that links all views. A view applies the fields that mean something to it.
import type { OpClass } from "./classes";
import { Store } from "./store";

/** A stretch of one rank's time, on that rank's own clock: where a piece of evidence lies. */
export interface Moment {
  rank: number;
  startNs: bigint;
  endNs: bigint;
}

export interface Filter {
  /** Ascending, and never empty. */
  ranks?: readonly number[];
  step?: number;
  /** "prefill" or "decode" */
  phase?: string;
  /** The classes that are shown. */
  classes?: readonly OpClass[];
  /** An operator's type, or its name where it has none. */
  operator?: string;
  moment?: Moment;
}

export const filter = new Store<Filter>({});

/** Sets a field, or clears it if it already has that value. */
export function toggle<Field extends keyof Filter>(field: Field, value: Filter[Field]): void {
  const isSame = JSON.stringify(filter.value[field], plain) === JSON.stringify(value, plain);
  filter.set({ [field]: isSame ? undefined : value });
}

function plain(_: string, value: unknown): unknown {
  return typeof value === "bigint" ? String(value) : value;
}
