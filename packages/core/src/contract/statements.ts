// Helpers for backends that read the IR. Each has a form for `KernelProgram`, and one for `ExtendedProgram`.

import type { ExtendedStatement } from "../ir/extended.ts";
import type { IrStatement } from "../ir/program.ts";
import * as walk from "../ir/walk.ts";

interface ForEachStatement {
  (
    block: readonly IrStatement[],
    visit: (statement: IrStatement, parent: IrStatement | undefined) => void,
    parent?: IrStatement,
  ): void;
  (
    block: readonly ExtendedStatement[],
    visit: (statement: ExtendedStatement, parent: ExtendedStatement | undefined) => void,
  ): void;
}

/** Visits every statement in program order, a `when` or `loop` before what it holds. `parent` is the one around it. */
export const forEachStatement = walk.forEachStatement as ForEachStatement;

/** Whether a statement gives a value. */
export const isValue = walk.isValue as <S extends ExtendedStatement>(
  statement: S,
) => statement is Extract<S, { readonly type: unknown }>;

/** Whether a statement changes an array or an image. */
export const writesMemory: (statement: ExtendedStatement) => boolean = walk.writesMemory;
