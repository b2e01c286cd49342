import type { ExtendedStatement, ExtendedValue } from "@halyard/core/plugin";
import type { Divergence } from "./divergence.ts";

/** How much each integer changes with one step along an axis of the grid: NaN where that is no known constant. */
export function stridesAlong(statements: readonly ExtendedStatement[], axis: number): (value: ExtendedValue) => number {
  const strides = new Map<ExtendedStatement, number>();
  const strideOf = (value: ExtendedValue) => strides.get(value) ?? 0;

  function derive(statement: ExtendedStatement): number {
    if (statement.op === "gridIndex") return statement.axis === axis ? 1 : 0;
    if (statement.operands.every((operand) => strideOf(operand) === 0)) return 0;
    const [left, right] = statement.operands as [ExtendedValue, ExtendedValue];
    if (statement.op === "add") return strideOf(left) + strideOf(right);
    if (statement.op === "sub") return strideOf(left) - strideOf(right);
    if (statement.op === "mul" && right.op === "constant") return strideOf(left) * Number(right.value);
    return Number.NaN;
  }

  for (const statement of statements) strides.set(statement, derive(statement));
  return strideOf;
}

/** The integers that are a sum of a part that varies only in one way and a part that varies only in another. */
export function separableValues(
  statements: readonly ExtendedStatement[],
  first: Divergence["varying"],
  second: Divergence["varying"],
): ReadonlySet<ExtendedStatement> {
  const separable = new Set<ExtendedStatement>();
  const isUniform = (value: ExtendedStatement) => !first.has(value) && !second.has(value);
  for (const statement of statements) {
    const { op, operands } = statement;
    const isLinear = op === "add" || op === "sub" || (op === "mul" && operands.some(isUniform));
    const variesBothWays = first.has(statement) && second.has(statement);
    if (!variesBothWays || (isLinear && operands.every((operand) => separable.has(operand)))) separable.add(statement);
  }
  return separable;
}
