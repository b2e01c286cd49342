// Rewrites a block statement by statement, from the inside out. What a rule leaves alone keeps its identity.

import { Emitter } from "./emitter.ts";
import type { IrBlock, Node, Statement } from "./nodes.ts";
import { isValue, regionsOf } from "./walk.ts";

/**
 * Emits what takes a statement's place, and returns the new value if it was one. The statement's operands and inner
 * blocks are already rewritten; those of `original` are not. `replace` is for the results of a statement that goes.
 */
export type Rule = (
  statement: Statement,
  out: Emitter,
  original: Statement,
  replace: (result: Node, replacement: Node) => undefined,
) => Statement | undefined;

/** The statement with other operands, of the same number and types. */
export function withOperands<S extends Statement>(statement: S, operands: readonly Node[]): S {
  return { ...statement, operands };
}

/** The statement with some operands replaced, or itself where none is. */
export function withReplacements<S extends Statement>(statement: S, replacements: ReadonlyMap<Node, Node>): S {
  const operands: readonly Node[] = statement.operands;
  let replaced: Node[] | undefined;
  for (let position = 0; position < operands.length; position++) {
    const replacement = replacements.get(operands[position] as Node);
    if (replacement === undefined) continue;
    replaced ??= [...operands];
    replaced[position] = replacement;
  }
  return replaced ? withOperands(statement, replaced) : statement;
}

/** The statement with its inner blocks replaced, or itself where it has none. */
export function withBlocks(statement: Statement, replace: (block: IrBlock) => IrBlock): Statement {
  if (statement.op === "loop") return { ...statement, body: replace(statement.body) };
  if (statement.op === "when") {
    return { ...statement, body: replace(statement.body), otherwise: replace(statement.otherwise) };
  }
  if (statement.op !== "range") return statement;
  const regions = regionsOf(statement).map((region) => ({ ...region, body: replace(region.body) }));
  return { ...statement, regions: regions };
}

/** Applies `rule` to every statement, in program order. */
export function rewrite(body: IrBlock, rule: Rule): IrBlock {
  const out = new Emitter();
  const replacements = new Map<Node, Node>();
  const replace = (value: Node, replacement: Node) => void replacements.set(value, replacement);
  const visit = (block: IrBlock): IrBlock =>
    out.nested(() => {
      for (const statement of block) {
        const result = rule(withBlocks(withReplacements(statement, replacements), visit), out, statement, replace);
        if (result !== statement && isValue(statement)) replacements.set(statement, result as Node);
      }
    });
  return visit(body);
}
