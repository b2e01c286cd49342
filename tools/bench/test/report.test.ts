import { expect, test } from "vitest";
import { memoryAtMost, speedAtLeast, timeAtMost } from "../src/harness/suite.ts";
import { chart } from "../src/report/chart.ts";
import { duration } from "../src/report/format.ts";
import { withFigures } from "../src/report/markdown.ts";
import { gaugeVerdict, rowVerdicts } from "../src/report/verdicts.ts";

function result(targets = [], stallsMs = undefined) {
  const timing = (medianMs, peakBytes) => ({ medianMs, peakBytes, spread: 0, threads: 2 });
  return {
    row: { name: "sum", title: "a < b | c", targets },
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

test("the longest stall decides", () => {
  expect(rowVerdicts(result([], [0, 0, 3]))).toMatchObject([{ outcome: "missed" }]);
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
  expect(page).toContain("| a < b \\| c | 2 ms<br>2 threads | 8 ms (4×)<br>2 threads | **1 ms (0.5×)**<br>2 threads |");
  expect(page).toContain("| 0.5× | **missed** |");
  expect(page).toContain("absent not run: not installed");
  expect(withFigures(page, suite)).toBe(page);
  expect(withFigures("prose\n", suite)).toMatch(/^prose\n\n## cpu\n\n<!-- figures: cpu -->/);
  expect(() => withFigures("<!-- figures: cpu -->\nprose", suite)).toThrow("end of figures");
});

test("a contender that few rows have goes into a last column", () => {
  const rows = Array.from({ length: 5 }, () => result());
  for (const { timings } of rows.slice(1)) timings.delete("slow");
  const page = withFigures("", { name: "cpu", rows, gauges: [] });
  expect(page).toContain("| Work | Halyard | fast | Others |");
  expect(page).toContain("2 threads | slow: 8 ms (4×)<br>2 threads |");
  expect(page).toContain("2 threads | – |");
});

test("the chart's bars are as long as the contenders are fast", () => {
  const svg = chart([result()]);
  expect([...svg.matchAll(/y="-11" width="(\d+)"/g)].map(([, width]) => Number(width))).toEqual([230, 115, 29]);
  expect(svg).toContain("a &lt; b");
});

test("a time takes the unit that suits it", () => {
  expect([0.0000421, 0.0033, 5.678, 1234].map(duration)).toEqual(["42.1 ns", "3.3 µs", "5.68 ms", "1.23 s"]);
});
