// The blocks that src/report/page/page.c put into this file. Each is unpacked when it is asked for.
import { unzlibSync } from "fflate";

/** An integer that a double cannot hold, such as a timestamp, is a string of digits: give it to BigInt(). */
export type Cell = number | string | null;

export interface Column {
  name: string;
  isText: boolean;
  cells: Cell[];
}

export function hasBlock(name: string): boolean {
  return document.getElementById(`block-${name}`) !== null;
}

export function blockBytes(name: string): Uint8Array {
  const element = document.getElementById(`block-${name}`);
  if (!element) throw new Error(`the page has no block ${name}`);
  const text = atob(element.textContent);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  return unzlibSync(packed, { out: new Uint8Array(Number(element.dataset.bytes)) });
}

/** A block of page_add_table. No columns if the page lacks it. */
export function blockColumns(name: string): Column[] {
  return hasBlock(name) ? (JSON.parse(new TextDecoder().decode(blockBytes(name))) as Column[]) : [];
}

/** The same as an object for each row. */
export function blockRows<Row>(name: string): Row[] {
  const columns = blockColumns(name);
  return (columns[0]?.cells ?? []).map((_, index) => {
    const row: Record<string, Cell> = {};
    for (const column of columns) row[column.name] = column.cells[index] ?? null;
    return row as Row;
  });
}

/** Works a value out when it is first needed. */
export function once<Value>(make: () => Value): () => Value {
  let made: { value: Value } | undefined;
  return () => (made ??= { value: make() }).value;
}
