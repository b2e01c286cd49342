import fc from "fast-check";
import { expect, test } from "vitest";
import { RangeAllocator } from "../src/index.ts";

/** Its addresses pass 2^31, and its start is no multiple of the larger alignments. */
const WHOLE = { start: 63 * 2 ** 16, end: 2 ** 32 - 2 ** 16 };

function allocatorOf(span) {
  const ranges = new RangeAllocator(64);
  ranges.free(span);
  return ranges;
}

const request = fc.record({
  byteLength: fc.integer({ min: 0, max: 31 }).chain((bits) => fc.integer({ min: 1, max: 2 ** bits })),
  alignment: fc.integer({ min: 0, max: 28 }).map((bits) => 2 ** bits),
});
const programs = fc.array(fc.oneof({ arbitrary: request, weight: 2 }, fc.nat()), { maxLength: 200, size: "max" });

/** The free ranges between the spans. */
function gaps(spans) {
  const edges = [
    WHOLE.start,
    ...spans.toSorted((a, b) => a.start - b.start).flatMap((s) => [s.start, s.end]),
    WHOLE.end,
  ];
  return Array.from({ length: edges.length / 2 }, (_, i) => ({ start: edges[2 * i], end: edges[2 * i + 1] }));
}

test("spans are aligned and disjoint, a request fails only where no gap fits, and everything merges again", () => {
  const holds = (program) => {
    const ranges = allocatorOf(WHOLE);
    const live = [];
    for (const step of program) {
      if (typeof step === "number") {
        for (const span of live.splice(step % (live.length + 1), 1)) ranges.free(span);
        continue;
      }
      const { byteLength, alignment } = step;
      const free = gaps(live);
      expect(ranges.largestHoleBytes).toBe(Math.max(...free.map((gap) => gap.end - gap.start)));
      const span = ranges.allocate(byteLength, alignment);
      expect(span !== undefined).toBe(
        free.some((g) => Math.ceil(g.start / alignment) * alignment + byteLength <= g.end),
      );
      if (span === undefined) continue;
      expect(span.start % Math.max(alignment, 64)).toBe(0);
      expect(span.end - span.start).toBe(Math.ceil(byteLength / 64) * 64);
      expect(free.some((gap) => gap.start <= span.start && span.end <= gap.end)).toBe(true);
      live.push(span);
    }
    for (const span of live) ranges.free(span);
    expect(ranges.allocate(WHOLE.end - WHOLE.start, 1)).toEqual(WHOLE);
  };
  fc.assert(fc.property(programs, holds), { seed: 1, numRuns: 100 });
});

test("a hole is reused before the untouched end", () => {
  const ranges = allocatorOf(WHOLE);
  const [, middle] = [1, 2, 3].map(() => ranges.allocate(6_220_800, 1));
  ranges.free(middle);
  expect(ranges.allocate(6_220_800, 1)).toEqual(middle);
});

test("the only hole that fits is found behind many that are just too small", () => {
  const ranges = allocatorOf({ start: 0, end: 2 ** 24 });
  const holes = [65_600, ...Array(50).fill(65_536)].map((byteLength) => {
    const span = ranges.allocate(byteLength, 1);
    ranges.allocate(1, 1);
    return span;
  });
  ranges.allocate(ranges.largestHoleBytes, 1);
  for (const span of holes) ranges.free(span);
  expect(ranges.allocate(65_600, 1)).toEqual(holes[0]);
});

test("a span is withdrawn only once all of it is free, and is then never handed out", () => {
  const ranges = allocatorOf(WHOLE);
  const [first, second] = [ranges.allocate(1, 1), ranges.allocate(0, 1)];
  ranges.free(first);
  expect(ranges.withdraw(WHOLE)).toBe(false);
  ranges.free(second);
  expect(ranges.withdraw(WHOLE)).toBe(true);
  expect(ranges.allocate(1, 1)).toBeUndefined();
});
