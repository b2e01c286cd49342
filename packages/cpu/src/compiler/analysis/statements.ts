// Kinds of statement, and a program's statements as one list.

import { forEachStatement, type IrStatement, type KernelProgram } from "@halyard/core/plugin";

export type Statement<Op extends IrStatement["op"]> = Extract<IrStatement, { op: Op }>;

export type MemoryAccess = Statement<"load" | "store" | "atomicAdd">;

export function isAccess(statement: IrStatement): statement is MemoryAccess {
  return "array" in statement;
}

export function writesMemory({ op }: IrStatement): boolean {
  return op === "store" || op === "atomicAdd";
}

/** Every statement of a block, at any depth, in program order. */
export function flatten(block: readonly IrStatement[]): IrStatement[] {
  const statements: IrStatement[] = [];
  forEachStatement(block, (statement) => statements.push(statement));
  return statements;
}

/** All that one grid point does. */
export function blockOf({ uniforms, body }: KernelProgram): readonly IrStatement[] {
  return [...uniforms, ...body];
}
