// Arithmetic on single i32 values. Sums keep their constant part outermost, which shows when two indices are neighbours.

import { at } from "../lists.ts";
import type { Code, Operand } from "./code.ts";
import type { Node } from "./graph.ts";

/** An index is a sum of a few terms. Longer sums are left whole, so that splitting one takes little time. */
const MAX_SPLIT_LEVELS = 4;

/** A node as `root + offset`. */
export function splitOffset(code: Code, node: Node): { root: Node; offset: number } {
  if (node.constant !== undefined) return { root: code.i32(0), offset: node.constant };
  const offset = node.opcode === "i32.add" ? at(node.operands, 1).constant : undefined;
  return offset === undefined ? { root: node, offset: 0 } : { root: at(node.operands, 0), offset };
}

/** A node as a sum of a part that its innermost loop does not change, and the rest. */
export function splitByLoop(code: Code, node: Node): [outer: Node, inner: Node] {
  const { loopDepth } = node.scope;
  function split(part: Node, levels: number): [outer: Node, inner: Node] {
    if (part.constant === undefined && part.scope.loopDepth < loopDepth) return [part, code.i32(0)];
    if (part.opcode !== "i32.add" || levels === 0) return [code.i32(0), part];
    const [left, right] = [split(at(part.operands, 0), levels - 1), split(at(part.operands, 1), levels - 1)];
    return [sum(code, left[0], right[0]), sum(code, left[1], right[1])];
  }
  return split(node, MAX_SPLIT_LEVELS);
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
  const inner = root.opcode === "i32.mul" ? at(root.operands, 1).constant : undefined;
  const [factor, constant] =
    inner === undefined ? [root, b.constant] : [at(root.operands, 0), Math.imul(inner, b.constant)];
  const scaled = root.constant === 0 || constant === 1 ? factor : code.op("i32.mul", factor, constant);
  return sum(code, scaled, Math.imul(offset, b.constant));
}

/** The lesser of two unsigned values. */
export function lesser(code: Code, left: Operand, right: Operand): Node {
  return code.op("select", left, right, code.op("i32.lt_u", left, right));
}
