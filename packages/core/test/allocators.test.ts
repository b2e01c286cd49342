import { HalyardError } from "@halyard/core";
import {
  cachingAllocator,
  fallbackAllocator,
  limitAllocator,
  poolAllocator,
  sizeRoutingAllocator,
} from "@halyard/core/plugin";
import fc from "fast-check";
import { describe, expect, test } from "vitest";

const KiB = 1024;
const MiB = 1024 * KiB;

/** A test double of a backend's memory: it has no bytes, and counts what is out. */
function upstreamDouble(capacity = Infinity) {
  const blocks = new Set();
  const double = {
    name: "double",
    bytes: 0,
    requests: 0,
    allocate(byteLength, alignment) {
      if (double.bytes + byteLength > capacity) throw new HalyardError("OUT_OF_MEMORY", "the double is full");
      // The offset is only as aligned as was asked, so that an allocator that assumes more is caught.
      const block = { handle: {}, byteOffset: alignment, byteLength };
      blocks.add(block);
      double.bytes += byteLength;
      double.requests++;
      return block;
    },
    deallocate(block) {
      expect(blocks.delete(block), "the very block comes back, once").toBe(true);
      double.bytes -= block.byteLength;
    },
    owns: (block) => blocks.has(block),
    trim() {},
  };
  return double;
}

function codeOf(call) {
  try {
    call();
  } catch (error) {
    return error.code;
  }
}

const STACKS = {
  cache: (upstream) => cachingAllocator(upstream),
  "small cache": (upstream) => cachingAllocator(upstream, { maxIdleBytes: 20 * KiB }),
  pool: (upstream) => poolAllocator(upstream, { segmentBytes: 64 * KiB }),
  limit: (upstream) => limitAllocator(upstream, { maxBytes: 100 * KiB }),
  fallback: (upstream) => fallbackAllocator(limitAllocator(upstream, { maxBytes: 30 * KiB }), upstream),
  "fallback onto a dependant": (upstream) => {
    const cache = cachingAllocator(upstream);
    return fallbackAllocator(cache, poolAllocator(cache, { segmentBytes: 8 * KiB }));
  },
  routing: (upstream) =>
    sizeRoutingAllocator(poolAllocator(upstream, { segmentBytes: 16 * KiB }), upstream, { maxSmallBytes: 2 * KiB }),
  "all stacked": (upstream) =>
    limitAllocator(cachingAllocator(poolAllocator(cachingAllocator(upstream), { segmentBytes: 32 * KiB })), {
      maxBytes: 200 * KiB,
    }),
};

const step = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({
      byteLength: fc.oneof(fc.integer({ min: 1, max: 3000 }), fc.integer({ min: 1, max: 100 * KiB })),
      alignment: fc.constantFrom(1, 8, 256, 256, 256, 4096),
    }),
  },
  { weight: 4, arbitrary: fc.record({ free: fc.nat() }) },
  { weight: 1, arbitrary: fc.constant({ trim: true }) },
);

test.each(Object.keys(STACKS))("%s: blocks are aligned, never overlap, and all come back", (name) => {
  const property = fc.property(fc.array(step, { maxLength: 80, size: "max" }), (steps) => {
    const upstream = upstreamDouble(300 * KiB);
    const allocator = STACKS[name](upstream);
    const live = [];
    for (const { byteLength, alignment, free, trim } of steps) {
      if (trim) allocator.trim();
      else if (free !== undefined) {
        for (const block of live.splice(free % (live.length || 1), 1)) {
          expect(allocator.owns(block)).toBe(true);
          allocator.deallocate(block);
          expect(allocator.owns(block)).toBe(false);
        }
      } else {
        const code = codeOf(() => live.push(allocator.allocate(byteLength, alignment)));
        if (code !== undefined) {
          expect(code).toBe("OUT_OF_MEMORY");
          continue;
        }
        const block = live.at(-1);
        const end = (each) => each.byteOffset + each.byteLength;
        const sharing = live.filter(
          (o) => o.handle === block.handle && o.byteOffset < end(block) && block.byteOffset < end(o),
        );
        expect([block.byteLength >= byteLength, block.byteOffset % alignment, sharing.length]).toEqual([true, 0, 1]);
      }
    }
    for (const block of live) allocator.deallocate(block);
    allocator.trim();
    expect(upstream.bytes).toBe(0);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

describe("the cache", () => {
  test("wastes less than an eighth of a request, or 256 bytes", () => {
    const property = fc.property(fc.integer({ min: 0, max: 40 }), fc.nat(2 ** 20), (power, extra) => {
      const byteLength = 2 ** power + extra - (power > 0 ? 1 : 0);
      const waste = cachingAllocator(upstreamDouble()).allocate(byteLength, 256).byteLength - byteLength;
      return waste >= 0 && waste < Math.max(byteLength / 8, 256);
    });
    fc.assert(property, { seed: 2, numRuns: 500 });
  });

  test("reuses a block for its size class, and never for a much smaller request", () => {
    const cache = cachingAllocator(upstreamDouble());
    const large = cache.allocate(MiB, 256);
    cache.deallocate(large);
    expect(cache.allocate(100, 256).byteLength).toBe(256);
    expect(cache.allocate(MiB - 100, 256)).toBe(large);
  });

  test("hands back the longest idle block past its bound", () => {
    const upstream = upstreamDouble();
    const cache = cachingAllocator(upstream, { maxIdleBytes: 6 * KiB });
    const blocks = [2, 1, 4].map((size) => cache.allocate(size * KiB, 256));
    for (const block of blocks) cache.deallocate(block);
    expect(blocks.map((block) => upstream.owns(block))).toEqual([false, true, true]);
  });

  test("by default keeps as much as was in use at once, and no more", () => {
    const upstream = upstreamDouble();
    const cache = cachingAllocator(upstream);
    for (const size of [512, 512, 1024, 1024]) cache.deallocate(cache.allocate(size * MiB, 256));
    expect([upstream.requests, upstream.bytes]).toEqual([2, 1024 * MiB]);
  });

  test("drops its idle blocks, and its rounding, before it gives up", () => {
    const cache = cachingAllocator(upstreamDouble(MiB + 1));
    cache.deallocate(cache.allocate(512 * KiB, 256));
    expect(cache.allocate(MiB + 1, 256).byteLength).toBe(MiB + 1);
    expect(codeOf(() => cache.allocate(1, 256))).toBe("OUT_OF_MEMORY");
  });
});

test("the pool splits a segment, and merges its blocks in whatever order they come back", () => {
  const property = fc.property(fc.shuffledSubarray([0, 1, 2, 3, 4, 5, 6, 7], { minLength: 8 }), (order) => {
    const upstream = upstreamDouble();
    const pool = poolAllocator(upstream, { segmentBytes: 8 * KiB });
    const blocks = order.map(() => pool.allocate(KiB, 256));
    for (const index of order) pool.deallocate(blocks[index]);
    pool.allocate(8 * KiB, 256);
    expect(upstream.requests).toBe(1);
  });
  fc.assert(property, { seed: 3 });
});

test("the limit counts what is out, and a fallback takes over past it", () => {
  const [near, far] = [upstreamDouble(), upstreamDouble()];
  const limit = limitAllocator(near, { maxBytes: 1000 });
  const fallback = fallbackAllocator(limit, far);
  const first = fallback.allocate(1000, 1);
  expect(codeOf(() => limit.allocate(1, 1))).toBe("OUT_OF_MEMORY");
  fallback.allocate(10, 1);
  fallback.deallocate(first);
  fallback.allocate(7, 1);
  expect([near.bytes, far.bytes]).toEqual([7, 10]);
});

test("routing sends each size to its side", () => {
  const [small, large] = [upstreamDouble(), upstreamDouble()];
  const routing = sizeRoutingAllocator(small, large, { maxSmallBytes: 100 });
  for (const size of [100, 101]) routing.allocate(size, 1);
  expect([small.bytes, large.bytes]).toEqual([100, 101]);
});
