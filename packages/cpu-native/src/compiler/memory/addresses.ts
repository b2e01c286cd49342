// From indices to what the library's functions take.

import {
  type ArrayInMemory,
  fromLinear,
  type Linear,
  type Node,
  splitOffset,
  sum,
  vectorOf,
} from "@halyard/vectoriser";
import type { Code } from "../c/types.ts";

/** The address of an element that is inside the array. */
export function elementAt(code: Code, { address }: ArrayInMemory, index: Node): Node {
  const { root, offset } = splitOffset(code, index);
  return code.opWith("element", [offset], address, root);
}

export const CACHE_LINE_BYTES = 64;

/**
 * How far ahead of a walk along an array to ask for its memory. A processor's own prefetcher stops at the end of each
 * page, and falls behind a loop that also computes. What is to be written is asked for later, to leave the cache to inputs.
 */
const PREFETCH_BYTES = { load: 4096, store: 2048 };

/** For an access to neighbouring elements from `start` on. Of a step's accesses, one in each cache line asks. */
export function prefetch(code: Code, array: ArrayInMemory, start: Node, access: keyof typeof PREFETCH_BYTES): void {
  if ((splitOffset(code, start).offset * array.elementBytes) % CACHE_LINE_BYTES !== 0) return;
  code.write("prefetch", [], [elementAt(code, array, start), code.i32(PREFETCH_BYTES[access])]);
}

/** Each lane's index. Those outside `mask` get 0. */
export function indicesOf(code: Code, index: Linear, mask?: Node): Node {
  const indices = vectorOf(fromLinear(code, "int32", index));
  return mask ? code.op("v.and", indices, mask) : indices;
}

export function moved(code: Code, index: Linear, by: number): Linear {
  return { ...index, base: sum(code, index.base, by) };
}
