import { expect, test } from "vitest";
import { memoryAtMost, speedAtLeast, timeAtMost } from "../src/harness/suite.ts";
import { chart } from "../src/report/chart.ts";
import { duration } from "../src/report/format.ts";
import { recordedRow, withFigures } from "../src/report/markdown.ts";
import { rowLines } from "../src/report/terminal.ts";
import { gaugeVerdict, rowVerdicts } from "../src/report/verdicts.ts";

function result(targets = [], stallsMs = undefined) {
  const timing = (medianMs, peakBytes) => ({ medianMs, peakBytes, spread: 0, threads: 2 });
  return {
    row: { name: "sum", title: "a < b | c", targets, contenders: {} },
    timings: new Map([
      ["Halyard", { ...timing(2, 300), stallsMs }],
      ["slow", timing(8, 100)],
      ["fast", timing(1, 100)],
    ]),
    absences: new Map([["absent", { reason: "not installed", failed: false }]]),
  };
}

test.each([
  [speedAtLeast(4, "slow"), "4×", "met"],
  [speedAtLeast(4.1, "slow"), "4×", "missed"],
  [speedAtLeast(1, "slow", "fast", "absent"), "0.5× fast", "missed"],
  [timeAtMost(2, "fast"), "2×", "met"],
  [timeAtMost(1.3, "fast"), "2×", "missed"],
  [memoryAtMost(2, "slow"), "3×", "missed"],
  [speedAtLeast(1, "absent"), "", "not measured"],
])("%j measures %s: %s", (target, measured, outcome) => {
  expect(rowVerdicts(result([target]))).toMatchObject([{ measured, outcome }]);
});

const pageOf = (rows, gauges = []) => withFigures("", { name: "cpu", rows, gauges });

test("stalls have a median and a 99th percentile, which a rare one does not move, and no verdict", () => {
  const stalled = result([], [...Array(980).fill(0.1), ...Array(19).fill(3), 50]);
  expect(rowVerdicts(stalled)).toEqual([]);
  expect(rowLines(stalled)).toContain("  event-loop stall over 1000 runs: median 0.1 ms, 99th percentile 3.0 ms");
  expect(pageOf([stalled])).toContain("| fast | Stall: median, 99th percentile |");
  expect(pageOf([stalled])).toContain("| 0.5× | 0.1 ms, 3.0 ms |");
  expect(pageOf([result()])).not.toContain("Stall");
});

test.each([
  [[speedAtLeast(4, "slow")], "| 4× (met ≥4×) | 0.5× |"],
  [[speedAtLeast(1, "slow", "fast")], "| 4× | **0.5× (missed ≥1×)** |"],
  [[timeAtMost(2, "fast"), memoryAtMost(2, "fast")], "| 4× | time 2× (met ≤2×), **memory 3× (missed ≤2×)** |"],
  [[memoryAtMost(3, "slow")], "| 4×, memory 3× (met ≤3×) | 0.5× |"],
  [[speedAtLeast(1, "absent")], "; speed ≥ 1× absent not measured."],
])("the page shows %j as %s", (targets, text) => {
  expect(pageOf([result(targets)])).toContain(text);
});

test("a gauge is a line of the same table", () => {
  const gauges = [50, 51].map((reading) => ({ gauge: { title: "size", unit: "kB", atMost: 50 }, reading }));
  expect(pageOf([result()], gauges)).toContain("0.5× |\n| size | 50 kB (met ≤50) |\n| size | **51 kB (missed ≤50)** |");
});

test("thread counts are said once, and in a cell only where they differ", () => {
  const rows = [result(), result(), result()];
  for (const { timings } of rows) timings.get("slow").threads = 1;
  rows[0].timings.get("fast").threads = 1;
  expect(pageOf(rows)).toContain("; 2 threads, but 1 for slow;");
  expect(pageOf(rows).match(/2 ms .*/g)).toEqual([
    "2 ms | 4× | 0.5×, 1 thread |",
    "2 ms | 4× | 0.5× |",
    "2 ms | 4× | 0.5× |",
  ]);
});

test("a gauge is held to its bound", () => {
  const outcome = (reading) => gaugeVerdict({ gauge: { unit: "kB", atMost: 50 }, reading }).outcome;
  expect([50, 51, { reason: "", failed: true }].map(outcome)).toEqual(["met", "missed", "not measured"]);
});

test("figures replace the earlier ones, and leave the prose", () => {
  const suite = { name: "cpu", rows: [result([speedAtLeast(1, "fast")])], gauges: [] };
  const page = withFigures("before\n<!-- figures: cpu -->\nstale\n<!-- end of figures: cpu -->\nafter\n", suite);
  expect(page).toMatch(/^before\n.*\nafter\n$/s);
  expect(page).not.toContain("stale");
  expect(page).toContain("| a < b \\| c | 2 ms | 4× | **0.5× (missed ≥1×)** |");
  expect(page).toContain("absent not run: not installed");
  expect(withFigures(page, suite)).toBe(page);
  expect(withFigures("prose\n", suite)).toMatch(/^prose\n\n## cpu\n\n<!-- figures: cpu -->/);
  expect(() => withFigures("<!-- figures: cpu -->\nprose", suite)).toThrow("end of figures");
});

test("a contender that few rows have goes into a last column, and is read back from it", () => {
  const rows = Array.from({ length: 5 }, () => result([speedAtLeast(1, "fast")]));
  for (const { timings } of rows.slice(1)) timings.delete("slow");
  const page = pageOf(rows);
  expect(page).toContain("| Work | Halyard | fast | Others |");
  expect(page).toContain("** | slow: 4× |");
  const { time, speeds } = recordedRow(page, "cpu", "a < b | c");
  expect([time, Object.fromEntries(speeds)]).toEqual(["2 ms", { fast: "0.5", slow: "4" }]);
  expect(recordedRow(page, "cpu", "another title")).toBeUndefined();
});

test("the chart's bars are as long as the contenders are fast", () => {
  const svg = chart([result()]);
  expect([...svg.matchAll(/y="-11" width="(\d+)"/g)].map(([, width]) => Number(width))).toEqual([230, 115, 29]);
  expect(svg).toContain("a &lt; b");
});

test("a time takes the unit that suits it", () => {
  expect([0.0000421, 0.0033, 5.678, 1234].map(duration)).toEqual(["42.1 ns", "3.3 µs", "5.68 ms", "1.23 s"]);
});
