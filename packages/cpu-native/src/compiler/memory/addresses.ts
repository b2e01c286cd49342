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

/** Each lane's index. Those outside `mask` get 0. */
export function indicesOf(code: Code, index: Linear, mask?: Node): Node {
  const indices = vectorOf(fromLinear(code, "int32", index));
  return mask ? code.op("v.and", indices, mask) : indices;
}

export function moved(code: Code, index: Linear, by: number): Linear {
  return { ...index, base: sum(code, index.base, by) };
}
