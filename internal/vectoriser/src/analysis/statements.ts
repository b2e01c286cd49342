// Kinds of statement, and a program's statements as one list.

import { type ExtendedProgram, type ExtendedStatement, forEachStatement } from "@halyard/core/plugin";

export type Statement<Op extends ExtendedStatement["op"]> = Extract<ExtendedStatement, { op: Op }>;

/** A statement whose first operands are an index and a guard. */
export type MemoryAccess = Extract<
  ExtendedStatement,
  { array: unknown; operands: readonly [unknown, unknown, ...unknown[]] }
>;

export function isAccess(statement: ExtendedStatement): statement is MemoryAccess {
  return "array" in statement;
}

/** Every statement of a block, at any depth, in program order. */
export function flatten(block: readonly ExtendedStatement[]): ExtendedStatement[] {
  const statements: ExtendedStatement[] = [];
  forEachStatement(block, (statement) => statements.push(statement));
  return statements;
}

/** All that one grid point does. */
export function blockOf({ uniforms, body }: ExtendedProgram): readonly ExtendedStatement[] {
  return [...uniforms, ...body];
}
