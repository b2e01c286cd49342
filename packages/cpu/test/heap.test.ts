import fc from "fast-check";
import { expect, test } from "vitest";
import { Heap } from "../src/memory/heap.ts";
import { HEAP_BYTES, HEAP_START, LANES, ringAddress } from "../src/memory/layout.ts";

const WHOLE = { start: HEAP_START, end: HEAP_START + HEAP_BYTES };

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
    const heap = new Heap(WHOLE);
    const live = [];
    for (const step of program) {
      if (typeof step === "number") {
        for (const span of live.splice(step % (live.length + 1), 1)) heap.free(span);
        continue;
      }
      const { byteLength, alignment } = step;
      const free = gaps(live);
      expect(heap.largestHoleBytes).toBe(Math.max(...free.map((gap) => gap.end - gap.start)));
      const span = heap.allocate(byteLength, alignment);
      expect(span !== undefined).toBe(
        free.some((g) => Math.ceil(g.start / alignment) * alignment + byteLength <= g.end),
      );
      if (span === undefined) continue;
      expect(span.start % Math.max(alignment, 64)).toBe(0);
      expect(span.end - span.start).toBe(Math.ceil(byteLength / 64) * 64);
      expect(free.some((gap) => gap.start <= span.start && span.end <= gap.end)).toBe(true);
      live.push(span);
    }
    for (const span of live) heap.free(span);
    expect(heap.allocate(HEAP_BYTES, 1)).toEqual(WHOLE);
  };
  fc.assert(fc.property(programs, holds), { seed: 1, numRuns: 100 });
});

test("a hole is reused before the untouched end", () => {
  const heap = new Heap(WHOLE);
  const [, middle] = [1, 2, 3].map(() => heap.allocate(6_220_800, 1));
  heap.free(middle);
  expect(heap.allocate(6_220_800, 1)).toEqual(middle);
});

test("the only hole that fits is found behind many that are just too small", () => {
  const heap = new Heap({ start: 0, end: 2 ** 24 });
  const holes = [65_600, ...Array(50).fill(65_536)].map((byteLength) => {
    const span = heap.allocate(byteLength, 1);
    heap.allocate(1, 1);
    return span;
  });
  heap.allocate(heap.largestHoleBytes, 1);
  for (const span of holes) heap.free(span);
  expect(heap.allocate(65_600, 1)).toEqual(holes[0]);
});

test("the runtime's own areas end before the heap", () => {
  expect(ringAddress(LANES)).toBeLessThanOrEqual(HEAP_START);
});
