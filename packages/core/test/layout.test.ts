import fc from "fast-check";
import { expect, test } from "vitest";
import { forEachOffset, isContiguous, repeatsElements, reshapedStrides, sizeOf } from "../src/base/layout.ts";

const layouts = fc
  .array(fc.tuple(fc.integer({ min: 1, max: 4 }), fc.constantFrom(0, 1, 2, 3, 4, 6, 8, 12, 24)), { maxLength: 4 })
  .map((axes) => ({ shape: axes.map(([size]) => size), strides: axes.map(([, stride]) => stride) }));

function offsetsOf(layout) {
  const offsets = [];
  forEachOffset(layout, (offset) => offsets.push(offset));
  return offsets;
}

test("repeats and contiguity agree with a look at every element", () => {
  const property = fc.property(layouts, (layout) => {
    const offsets = offsetsOf(layout);
    expect(repeatsElements(layout)).toBe(new Set(offsets).size < offsets.length);
    expect(isContiguous(layout)).toBe(offsets.every((offset, index) => offset === index));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test("a reshape is a view exactly where some strides give the same elements", () => {
  const property = fc.property(layouts, fc.array(fc.integer({ min: 1, max: 6 }), { maxLength: 3 }), (layout, picks) => {
    const offsets = offsetsOf(layout);
    const shape = [];
    for (const pick of picks) if ((offsets.length / sizeOf(shape)) % pick === 0) shape.push(pick);
    shape.push(offsets.length / sizeOf(shape));
    // One step along each axis leaves no choice of strides.
    const only = shape.map((size, axis) => (size === 1 ? 0 : offsets[sizeOf(shape.slice(axis + 1))]));
    const possible = String(offsetsOf({ shape, strides: only })) === String(offsets);
    const strides = reshapedStrides(layout, shape);
    expect(strides && offsetsOf({ shape, strides })).toEqual(possible ? offsets : undefined);
  });
  fc.assert(property, { seed: 2, numRuns: 3000 });
});
