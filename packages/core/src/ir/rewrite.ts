import { Emitter } from "./emitter.ts";
import type { IrStatement, IrValue } from "./program.ts";
import { type IrBlock, isValue } from "./walk.ts";

/**
 * Emits what takes a statement's place, and returns the new value if it was one. The statement's operands and inner
 * blocks are already rewritten.
 */
export type Rule = (statement: IrStatement, out: Emitter) => IrStatement | undefined;

/** The statement with its operands replaced, or itself where none is. */
export function withOperands<S extends IrStatement>(statement: S, replacements: ReadonlyMap<IrValue, IrValue>): S {
  const operands: readonly IrValue[] = statement.operands;
  if (!operands.some((operand) => replacements.has(operand))) return statement;
  return { ...statement, operands: operands.map((operand) => replacements.get(operand) ?? operand) };
}

/** The statement with its inner blocks replaced, or itself where it has none. */
export function withBlocks(statement: IrStatement, replace: (block: IrBlock) => IrBlock): IrStatement {
  if (statement.op === "loop") return { ...statement, body: replace(statement.body) };
  if (statement.op !== "when") return statement;
  return { ...statement, body: replace(statement.body), otherwise: replace(statement.otherwise) };
}

/** Applies `rule` to every statement, in program order. */
export function rewrite(body: IrBlock, rule: Rule): IrBlock {
  const out = new Emitter();
  const replacements = new Map<IrValue, IrValue>();
  const visit = (block: IrBlock): IrBlock =>
    out.nested(() => {
      for (const statement of block) {
        const result = rule(withBlocks(withOperands(statement, replacements), visit), out);
        if (result !== statement && isValue(statement)) replacements.set(statement, result as IrValue);
      }
    });
  return visit(body);
}
