import { expect, test, vi } from "vitest";
import { check } from "../src/harness/check.ts";
import { runGauge, runRow } from "../src/harness/contest.ts";
import { median, quantile } from "../src/harness/statistics.ts";
import { samplePlan } from "./sample-plan.ts";
import { suite } from "./sample-suite.ts";

vi.setConfig({ testTimeout: 60_000 });

const plan = await samplePlan();
const [mixed, noDevice, blocking] = suite.rows;

test("only contenders that are right at first and at last get a time", async () => {
  const { timings, absences } = await runRow("sample", mixed, plan);
  expect(Object.fromEntries(timings)).toEqual({
    Halyard: expect.objectContaining({ medianMs: 2, spread: 0, threads: 1 }),
    slower: expect.objectContaining({ medianMs: 6 }),
  });
  expect(Object.fromEntries(absences)).toEqual({
    wrong: { failed: true, reason: "1 of 1 values are wrong: at index 0 is 0, not 1" },
    "wrong later": { failed: true, reason: expect.stringContaining("is 2, not") },
    crashing: { failed: true, reason: "its process ended with code 3" },
    missing: { failed: false, reason: "no such thing here" },
  });
});

test("a row that Halyard has no device for is not run", async () => {
  const { timings, absences } = await runRow("sample", noDevice, plan);
  expect([[...timings], [...absences.keys()]]).toEqual([[], ["Halyard"]]);
});

test("a run that blocks the event loop shows as a stall", async () => {
  const { timings } = await runRow("sample", blocking, plan);
  expect(Math.min(...timings.get("Halyard").stallsMs)).toBeGreaterThan(8);
  expect(timings.get("Halyard").stallsMs).toHaveLength(plan.stallRuns);
});

test("a plan with no runs for stalls reports none", async () => {
  const { timings } = await runRow("sample", blocking, { ...plan, stallRuns: 0 });
  expect(timings.get("Halyard").stallsMs).toBeUndefined();
});

test("a gauge is read in another process", async () => {
  expect((await runGauge("sample", suite.gauges[0], plan)).reading).toBe(42);
});

test("a check allows its tolerance and its outliers, and nothing more", () => {
  const values = [1, 2, 3, 4];
  check([1.05, 2, 3, 9], { values, tolerance: 0.1, outlierShare: 0.25 });
  expect(() => check([1.2, 2, 3, 9], { values, tolerance: 0.1, outlierShare: 0.25 })).toThrow("2 of 4");
  expect(() => check([1, Number.NaN, 3, 4], { values, tolerance: 9 })).toThrow("index 1");
  expect(() => check([1, 2, 3], { values })).toThrow("3 values, not 4");
});

test("quantiles sort by value, and interpolate", () => {
  expect([median([10, 9, 100]), median([4, 1, 2, 3]), quantile([0, 8], 0.25)]).toEqual([10, 2.5, 2]);
});
