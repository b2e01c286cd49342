import type { IrStatement, IrValue } from "./program.ts";

/** Statements that run in order. */
export type IrBlock = readonly IrStatement[];

/** Whether a statement gives a value. */
export function isValue(statement: IrStatement): statement is IrValue {
  return "type" in statement;
}

/** Visits every statement in program order, a `when` or `loop` before what it holds. `parent` is the one around it. */
export function forEachStatement(
  block: readonly IrStatement[],
  visit: (statement: IrStatement, parent: IrStatement | undefined) => void,
  parent?: IrStatement,
): void {
  for (const statement of block) {
    visit(statement, parent);
    if (statement.op === "when" || statement.op === "loop") forEachStatement(statement.body, visit, statement);
    if (statement.op === "when") forEachStatement(statement.otherwise, visit, statement);
  }
}

/** The array, image or variable that a statement reads or changes. */
export function stateOf(statement: IrStatement): object | undefined {
  if ("array" in statement) return statement.array;
  if ("image" in statement) return statement.image;
  return "variable" in statement ? statement.variable : undefined;
}

export function writesMemory({ op }: IrStatement): boolean {
  return op === "store" || op === "storePixel" || op === "atomicAdd";
}

/** Whether a statement gives the same value at every grid point, where its operands do. */
export function keepsUniform(statement: IrStatement): statement is IrValue {
  return isValue(statement) && statement.op !== "gridIndex" && stateOf(statement) === undefined;
}
