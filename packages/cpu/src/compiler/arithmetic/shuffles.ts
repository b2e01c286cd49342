// Rearrangements of lanes and bytes across several vectors.

import { at, type Node, times } from "@halyard/vectoriser";
import type { Code } from "../wasm/opcodes.ts";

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

/** A kernel has no memory of its own to keep a table in, so each 16 bytes of it are a constant to swizzle. */
export function lookUpBytes(code: Code, table: Uint8Array, indices: Node): Node {
  return times(table.length / 16, (row) => {
    const inRow = code.op("i8x16.add", indices, code.constant(new Int8Array(16).fill(-16 * row)));
    return code.op("i8x16.swizzle", code.constant(table.slice(16 * row, 16 * row + 16)), inRow);
  }).reduce((found, bytes) => code.op("v128.or", found, bytes));
}
