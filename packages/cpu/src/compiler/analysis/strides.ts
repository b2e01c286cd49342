import type { IrStatement, IrValue } from "@halyard/core/plugin";

/** How much each integer changes with one step along an axis of the grid: NaN where that is no known constant. */
export function stridesAlong(statements: readonly IrStatement[], axis: number): (value: IrValue) => number {
  const strides = new Map<IrStatement, number>();
  const strideOf = (value: IrValue) => strides.get(value) ?? 0;

  function derive(statement: IrStatement): number {
    if (statement.op === "gridIndex") return statement.axis === axis ? 1 : 0;
    if (statement.operands.every((operand) => strideOf(operand) === 0)) return 0;
    const [left, right] = statement.operands as [IrValue, IrValue];
    if (statement.op === "add") return strideOf(left) + strideOf(right);
    if (statement.op === "sub") return strideOf(left) - strideOf(right);
    if (statement.op === "mul" && right.op === "constant") return strideOf(left) * Number(right.value);
    return Number.NaN;
  }

  for (const statement of statements) strides.set(statement, derive(statement));
  return strideOf;
}
