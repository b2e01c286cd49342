// Whether two strided arrays in one buffer have a byte in common, as the left and right halves of a matrix have not.

import type { ArrayLayout } from "./layout.ts";

export interface PlacedLayout extends ArrayLayout {
  readonly byteOffset: number;
  readonly elementBytes: number;
}

/** The question is a subset sum, and so may be hard. Slices of one tensor are settled in a few tries. */
const MAX_TRIES = 10_000;

/**
 * False only where they share no byte. Counting up from the first byte of `a` and down from the last of `b`, they share
 * one if the distance between those is a sum of their strides, each taken fewer times than its size.
 */
export function mayShareBytes(a: PlacedLayout, b: PlacedLayout): boolean {
  /** For each stride in bytes, how often it may be taken. */
  const counts = new Map([[1, a.elementBytes + b.elementBytes - 2]]);
  let distance = b.byteOffset + b.elementBytes - 1 - a.byteOffset;
  for (const layout of [a, b]) {
    for (const [axis, size] of layout.shape.entries()) {
      const stride = (layout.strides[axis] as number) * layout.elementBytes;
      if (stride > 0 && size > 1) counts.set(stride, (counts.get(stride) ?? 0) + size - 1);
      if (layout === b) distance += stride * (size - 1);
    }
  }
  const terms = [...counts].sort(([x], [y]) => y - x);
  let tries = 0;
  const reaches = (left: number, position: number): boolean => {
    const term = terms[position];
    if (term === undefined) return left === 0;
    const [stride, count] = term;
    const laterReach = terms.slice(position + 1).reduce((total, [each, times]) => total + each * times, 0);
    const fewest = Math.max(Math.ceil((left - laterReach) / stride), 0);
    const most = Math.min(Math.floor(left / stride), count);
    for (let taken = fewest; taken <= most; taken++) {
      if (++tries > MAX_TRIES || reaches(left - taken * stride, position + 1)) return true;
    }
    return false;
  };
  return reaches(distance, 0);
}
