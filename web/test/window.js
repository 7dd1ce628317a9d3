// Usage: node window.js [COUNT] [SEED]
// The timeline's decoder on COUNT seeded windows, each as it is and damaged. A larger COUNT is its fuzzer.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const [count = 3000, seed = 1] = process.argv.slice(2).map(Number);
const DETAILS = ["lane", "group", "label", "type", "shapes", "stack"];
const ODD_VALUES = [null, -1, 0.5, 2 ** 40, 1e308, "", "x", true, [], [null], {}, undefined];

// What the modules that it imports read of a browser when they load.
Object.assign(globalThis, {
  matchMedia: () => ({ addEventListener() {} }),
  document: { documentElement: { dataset: {} } },
});
globalThis.navigator ??= { language: "en" };

const contents = ["window", "coverage"].map((name) => `export * from "./${name}";`).join("");
const resolveDir = fileURLToPath(new URL("../src/timeline", import.meta.url));
const [bundle] = buildSync({ stdin: { contents, resolveDir }, bundle: true, format: "esm", write: false }).outputFiles;
const { readWindow, eventsIn, detailOf, cover } = await import(
  `data:text/javascript,${encodeURIComponent(bundle.text)}`
);

let state = seed;
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return Math.floor((state / 2 ** 32) * limit);
}
const pick = (items) => items[below(items.length)];
const several = (most, make) => Array.from({ length: below(most + 1) }, (_, i) => make(i));

function leb128(value) {
  return value < 128 ? [value] : [128 + (value % 128), ...leb128(Math.floor(value / 128))];
}

function encode(header, numbers) {
  return Buffer.concat([Buffer.from(`${JSON.stringify(header)}\n`), Buffer.from(numbers)]);
}

/** The header, each row's marks, and their numbers as docs/timeline.md lays them out. */
function randomWindow() {
  const amount = () => below(2 ** (1 + below(40)));
  const rows = several(4, () => {
    let start = 0;
    return several(6, () => {
      const [gap, length, events] = [amount(), amount(), pick([1, 1, 2, 2 + below(1e6)])];
      return { gap, start: (start += gap), length, events, detail: below(3), busy: events > 1 ? amount() : length };
    });
  });
  const numbers = rows.flatMap((marks) => [
    ...marks.map(({ gap }) => gap),
    ...marks.map(({ length }) => length),
    ...marks.map(({ events, detail }) => (events > 1 ? 2 * events + 1 : 2 * detail)),
    ...marks.flatMap(({ events, busy }) => (events > 1 ? busy : [])),
  ]);
  const figures = { layer: "task", class: "compute", type: null, count: 1, total_ns: 1, p95_ns: 1, longest_ns: 1 };
  const column = (name) => ({ values: name === "lane" ? [7, null] : ["核\n", null], of: [1, 0, 0] });
  const length_ns = Math.max(0, ...rows.flat().map(({ start, length }) => start + length));
  const header = {
    ...{ version: 1, origin_ns: "1767225600000000001", length_ns, start_ns: 0, end_ns: length_ns },
    ...{ cell_ns: 0, host_cell_ns: 0, events: 0, marks: 0, notes: ["note"] },
    steps: [{ step: 1, start_ns: 0, end_ns: length_ns }],
    rows: rows.map((marks, i) => ({ ...figures, name: `row ${i}`, marks: marks.length })),
    details: Object.fromEntries(DETAILS.map((name) => [name, column(name)])),
  };
  return { header, rows, numbers: numbers.flatMap(leb128) };
}

function marksRead(window) {
  return [...window.rows.values()].map((row) =>
    Array.from(row.marks.start, (start, i) => ({
      start,
      end: row.marks.end[i],
      events: eventsIn(row, i),
      busy: row.marks.before[i + 1] - row.marks.before[i],
      label: eventsIn(row, i) > 1 ? undefined : detailOf(window, row, i).label,
    })),
  );
}

function withOddValue(value) {
  const keys = value !== null && typeof value === "object" ? Object.keys(value) : [];
  if (!keys.length || !below(8)) return pick(ODD_VALUES);
  const [copy, key] = [structuredClone(value), pick(keys)];
  copy[key] = withOddValue(copy[key]);
  return copy;
}

function damaged({ header, numbers }) {
  const bytes = encode(header, numbers);
  const place = below(numbers.length + 1);
  return pick([
    () => bytes.subarray(0, below(bytes.length)),
    () => Object.assign(bytes, { [below(bytes.length)]: below(256) }),
    () => encode(withOddValue(header), numbers),
    () => encode(header, [...numbers.slice(0, place), ...several(200, () => 255), ...numbers.slice(place + 1)]),
    () =>
      encode(
        header,
        numbers.map((byte, i) => (i === place ? below(256) : byte)),
      ),
  ])();
}

/** What the page goes on to do with a window must work, and end. */
function use(window) {
  BigInt(window.origin_ns);
  for (const mark of marksRead(window).flat()) {
    assert.ok(0 <= mark.start && mark.start <= mark.end && mark.end <= window.length_ns);
    assert.ok(mark.events >= 1 && Number.isFinite(mark.busy));
  }
  for (const row of window.rows.values())
    cover(row.marks, 0, (window.length_ns + 100) / 64, true, new Float32Array(64));
}

const sample = readWindow(readFileSync(new URL("../../tests/samples/timeline-window-1.bin", import.meta.url)));
assert.deepEqual(marksRead(sample), [
  [
    { start: 0, end: 30, events: 2, busy: 20, label: undefined },
    { start: 1000, end: 1300, events: 1, busy: 300, label: null },
  ],
]);

const outcomes = { read: 0, refused: 0 };
for (let round = 0; round < count; round++) {
  const made = randomWindow();
  const expected = ({ start, length, events, busy, detail }) => {
    return { start, end: start + length, events, busy, label: events > 1 ? undefined : detail ? "核\n" : null };
  };
  assert.deepEqual(
    marksRead(readWindow(encode(made.header, made.numbers))),
    made.rows.map((marks) => marks.map(expected)),
  );
  let window;
  try {
    window = readWindow(damaged(made));
  } catch (error) {
    assert.match(error.message, /^the timeline's data /, `window ${round} of seed ${seed}: ${error.message}`);
  }
  if (window) use(window);
  outcomes[window ? "read" : "refused"]++;
}
assert.ok(outcomes.read > 0 && outcomes.refused > count / 2, JSON.stringify(outcomes));
