// Arithmetic on single i32 values. Sums keep their constant part outermost, which shows when two indices are neighbours.

import { at } from "../lists.ts";
import type { Code, Operand } from "./code.ts";
import type { Node } from "./graph.ts";

/** A node as `root + offset`. */
export function splitOffset(code: Code, node: Node): { root: Node; offset: number } {
  if (node.constant !== undefined) return { root: code.i32(0), offset: node.constant };
  const offset = node.opcode === "i32.add" ? at(node.operands, 1).constant : undefined;
  return offset === undefined ? { root: node, offset: 0 } : { root: at(node.operands, 0), offset };
}

/** A node as a sum of a part that its innermost loop does not change, and the rest. */
export function splitByLoop(code: Code, node: Node): [outer: Node, inner: Node] {
  const { root, offset } = splitOffset(code, node);
  if (root.opcode === "i32.add") {
    const [outer, inner] = root.operands.toSorted((a, b) => a.scope.loopDepth - b.scope.loopDepth) as [Node, Node];
    if (outer.scope.loopDepth < inner.scope.loopDepth) return [outer, sum(code, inner, offset)];
  }
  return [code.i32(0), node];
}

/** `to - from`, where that is a constant. */
export function distance(code: Code, from: Node, to: Node): number | undefined {
  const [first, second] = [splitOffset(code, from), splitOffset(code, to)];
  return first.root === second.root ? (second.offset - first.offset) | 0 : undefined;
}

export function sum(code: Code, left: Operand, right: Operand): Node {
  const a = splitOffset(code, code.i32(left));
  const b = splitOffset(code, code.i32(right));
  const root = a.root.constant === 0 ? b.root : b.root.constant === 0 ? a.root : code.op("i32.add", a.root, b.root);
  const offset = (a.offset + b.offset) | 0;
  if (root.constant === 0) return code.i32(offset);
  return offset === 0 ? root : code.op("i32.add", root, offset);
}

export function product(code: Code, left: Operand, right: Operand): Node {
  const [a, b] = [code.i32(left), code.i32(right)];
  if (b.constant === undefined) return a.constant === undefined ? code.op("i32.mul", a, b) : product(code, b, a);
  if (b.constant === 0) return b;
  const { root, offset } = splitOffset(code, a);
  const scaled = root.constant === 0 || b.constant === 1 ? root : code.op("i32.mul", root, b);
  return sum(code, scaled, Math.imul(offset, b.constant));
}

/** The lesser of two unsigned values. */
export function lesser(code: Code, left: Operand, right: Operand): Node {
  return code.op("select", left, right, code.op("i32.lt_u", left, right));
}
