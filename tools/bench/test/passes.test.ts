import { expect, test } from "vitest";
import { typicalGauge, typicalRow } from "../src/harness/passes.ts";

const pass = (timings, absences = {}) => ({
  timings: new Map(Object.entries(timings)),
  absences: new Map(Object.entries(absences)),
});

test("each contender has its median pass, and the stalls of every pass", () => {
  const { timings } = typicalRow([
    pass({ ours: { medianMs: 9, stallsMs: [0, 3] }, peer: { medianMs: 20 } }),
    pass({ ours: { medianMs: 2, stallsMs: [8, 0] }, peer: { medianMs: 30 } }),
    pass({ ours: { medianMs: 1, stallsMs: [1, 1] }, peer: { medianMs: 10 } }),
  ]);
  expect(Object.fromEntries(timings)).toEqual({
    ours: { medianMs: 2, stallsMs: [0, 3, 8, 0, 1, 1] },
    peer: { medianMs: 20 },
  });
});

test("a failure in one pass is not outvoted", () => {
  const [wrong, lacking] = [
    { reason: "wrong", failed: true },
    { reason: "not installed", failed: false },
  ];
  const right = pass({ ours: { medianMs: 1 } });
  const { timings, absences } = typicalRow([right, pass({}, { ours: wrong }), pass({}, { ours: lacking })]);
  expect([timings.size, absences.get("ours")]).toEqual([0, wrong]);
  expect(typicalGauge([{ reading: 1 }, { reading: wrong }, { reading: 2 }]).reading).toBe(wrong);
});

test("a gauge has its median reading, and the higher of two", () => {
  const readingOf = (...readings) => typicalGauge(readings.map((reading) => ({ reading }))).reading;
  expect([readingOf(7, 1, 3), readingOf(5, 4)]).toEqual([3, 5]);
});
