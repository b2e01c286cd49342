// Finds indices whose range a launch can check once, so that no grid point has to.

import type { IrBlock, Node, StatementOf } from "../../ir/nodes.ts";
import { constantOf, forEachStatement, parametersOf } from "../../ir/walk.ts";

/** An index lies from 0 up to, not including, its limit, in every launch where that limit is positive. */
export type Limit =
  | { readonly kind: "constant"; readonly value: number }
  | { readonly kind: "grid"; readonly axis: number }
  | { readonly kind: "argument"; readonly value: StatementOf<"scalar" | "size"> };

/** Clamps are shallow, and a longer search would cost time at every access. */
const SEARCH_DEPTH = 5;

function below(end: number): Limit | undefined {
  return end > 0 && end < 2 ** 31 ? { kind: "constant", value: end } : undefined;
}

/** The limit of what stays below `end`. */
function limitAt(end: Node): Limit | undefined {
  if (end.op === "scalar" || end.op === "size") return { kind: "argument", value: end };
  return end.op === "constant" ? below(Number(end.value)) : undefined;
}

/** For a traced body: gives the limit of each int32 index whose form shows one. */
export function findLimits(body: IrBlock): (index: Node) => Limit | undefined {
  const bounds = new Map<Node, readonly Node[]>();
  forEachStatement(body, (statement) => {
    for (const parameter of parametersOf(statement)) bounds.set(parameter, statement.operands);
  });

  function isNatural(value: Node, depth: number): boolean {
    if (value.op === "constant") return value.value >= 0;
    if (value.op === "max") return value.operands.some((operand) => depth > 0 && isNatural(operand, depth - 1));
    // A value with a limit is at least -1, even in an empty array, and too small for this sum to wrap.
    if (value.op === "add") return constantOf(value.operands[1]) === 1 && !!search(value.operands[0], depth - 1);
    return value.op === "gridIndex";
  }

  function search(value: Node, depth: number): Limit | undefined {
    if (depth < 0) return undefined;
    const [left, right] = value.operands as readonly [Node, Node];
    const { op } = value;
    if (op === "constant") return below(Number(value.value) + 1);
    if (op === "gridIndex") return { kind: "grid", axis: value.axis };
    if (op === "load") return value.array.dtype === "uint8" ? below(256) : undefined;
    if (op === "and") return right.op === "constant" ? search(right, depth) : undefined;
    if (op === "min") return isNatural(left, depth) ? search(right, depth - 1) : undefined;
    if (op === "max")
      return left.op === "min" && constantOf(right) === 0 ? search(left.operands[1], depth - 1) : undefined;
    if (op === "sub") {
      const isSize = left.op === "size" || left.op === "constant";
      return isSize && constantOf(right) === 1 ? limitAt(left) : undefined;
    }
    if (op === "loopIndex") {
      const [start, end] = bounds.get(value) as readonly [Node, Node];
      return isNatural(start, depth) ? limitAt(end) : undefined;
    }
    if (op !== "add" && op !== "mul") return undefined;
    const [a, b] = [search(left, depth - 1), search(right, depth - 1)];
    if (a?.kind !== "constant" || b?.kind !== "constant") return undefined;
    return below(op === "add" ? a.value + b.value - 1 : (a.value - 1) * (b.value - 1) + 1);
  }

  return (index) => search(index, SEARCH_DEPTH);
}
