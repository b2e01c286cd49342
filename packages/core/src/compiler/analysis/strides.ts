// How the addresses of a kernel's accesses move, when one index does.

import type { IrBlock, Node, Statement } from "../../ir/nodes.ts";
import { constantOf, flatten, memoryOf, parametersOf, resultsOf } from "../../ir/walk.ts";

/** How much each integer changes with one step: 0 where it does not depend on that, and NaN where it is no constant. */
export type Strides = (value: Node) => number;

/** A step along a grid axis, or of a range's indices. */
export type Direction = number | readonly Node[];

/** Values that are defined outside `block` count as fixed. */
export function stridesAlong(block: IrBlock, direction: Direction): Strides {
  const strides = new Map<Statement, number>(typeof direction === "number" ? [] : direction.map((index) => [index, 1]));
  const strideOf: Strides = (value) => strides.get(value) ?? 0;

  function derive(statement: Statement): number {
    const { op } = statement;
    if (op === "gridIndex") return statement.axis === direction ? 1 : 0;
    if (op === "get") return Number.NaN;
    if (statement.operands.every((operand) => strideOf(operand) === 0)) return 0;
    const [left, right] = statement.operands as readonly [Node, Node];
    const constant = Number(constantOf(right));
    if (op === "add") return strideOf(left) + strideOf(right);
    if (op === "sub") return strideOf(left) - strideOf(right);
    if (op === "mul") return strideOf(left) * constant;
    if (op === "shl") return strideOf(left) * 2 ** (constant % 32);
    return op === "neg" ? -strideOf(left) : Number.NaN;
  }

  for (const statement of flatten(block)) {
    strides.set(statement, derive(statement));
    const totals = parametersOf(statement).filter(({ op }) => op !== "loopIndex");
    for (const value of [...totals, ...resultsOf(statement)]) strides.set(value, Number.NaN);
  }
  return strideOf;
}

/** How many of its own widths an access moves by: 1 where the steps touch neighbouring memory, one after another. */
export function movementOf(access: Statement, strideOf: Strides): number {
  const [first, second] = access.operands as readonly [Node, Node];
  if (memoryOf(access)?.kind === "image") return strideOf(first) === 0 ? strideOf(second) : Number.NaN;
  return strideOf(first) / (access.op === "loadPacked" ? access.count : 1);
}

/** Whether a statement uses memory at an index. */
export function isAccess(statement: Statement): boolean {
  return memoryOf(statement) !== undefined && statement.operands.length > 0;
}

/** Up to this many elements apart, as the pixels of an RGBA row are, accesses still use whole cache lines. */
export const NEAR = 4;

/** From 0 where neighbouring steps use neighbouring or the same memory, to 1 where each goes somewhere else. */
export function scatterOf(access: Statement, strideOf: Strides): number {
  const distance = Math.abs(movementOf(access, strideOf));
  return distance <= 1 ? 0 : distance <= NEAR ? 0.5 : 1;
}

/** Whether some of the statements' accesses move densely in a direction, and at least as many as are scattered. */
export function isDenseAlong(statements: IrBlock, direction: Direction): boolean {
  const strideOf = stridesAlong(statements, direction);
  const moving = statements.filter((statement) => isAccess(statement) && movementOf(statement, strideOf) !== 0);
  return moving.length > 0 && 2 * moving.filter((access) => scatterOf(access, strideOf) === 0).length >= moving.length;
}
