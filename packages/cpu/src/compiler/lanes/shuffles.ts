// Rearrangements of 32-bit lanes across several vectors.

import { at } from "../lists.ts";
import type { Code } from "../wasm/code.ts";
import type { Node } from "../wasm/graph.ts";

/** The 32-bit lanes of two vectors, in turn. */
export function interleave(code: Code, first: Node, second: Node): Node[] {
  return [code.shuffle([0, 4, 1, 5], first, second), code.shuffle([2, 6, 3, 7], first, second)];
}

/** Transposes four vectors of 32-bit lanes. */
export function transpose(code: Code, rows: readonly Node[]): Node[] {
  const bottom = interleave(code, at(rows, 2), at(rows, 3));
  return interleave(code, at(rows, 0), at(rows, 1)).flatMap((top, half) => [
    code.shuffle([0, 2], top, at(bottom, half)),
    code.shuffle([1, 3], top, at(bottom, half)),
  ]);
}
