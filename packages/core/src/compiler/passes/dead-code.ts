import type { IrBlock, Statement } from "../../ir/nodes.ts";
import { withBlocks } from "../../ir/rewrite.ts";
import { forEachStatement, resultsOf, writesMemory } from "../../ir/walk.ts";

/** Removes every statement that no write to memory depends on. A barrier counts as a write. */
export function eliminateDeadCode(body: IrBlock): IrBlock {
  const live = new Set<Statement>();
  const parents = new Map<Statement, Statement>();
  // What a statement needs besides its operands: a variable's assignments, a loop's exits, a range's yields.
  const needs = new Map<object, Statement[]>();
  const addNeed = (subject: object, statement: Statement) => {
    if (!needs.get(subject)?.push(statement)) needs.set(subject, [statement]);
  };

  forEachStatement(body, (statement, parent) => {
    if (parent) parents.set(statement, parent);
    for (const result of resultsOf(statement)) addNeed(result, statement);
    if (writesMemory(statement) || statement.op === "barrier") live.add(statement);
    else if (statement.op === "declare" || statement.op === "set") addNeed(statement.variable, statement);
    else if (statement.op === "breakIf" || statement.op === "yield") {
      let left = parent;
      while (left?.op === "when") left = parents.get(left);
      addNeed(left as Statement, statement);
    }
  });

  // A set's iterator also reaches what is added on the way.
  for (const statement of live) {
    const parent = parents.get(statement);
    if (parent) live.add(parent);
    for (const operand of statement.operands) live.add(operand);
    const subject = statement.op === "get" ? statement.variable : statement;
    const needed = needs.get(subject);
    if (needed === undefined) continue;
    for (const other of needed) live.add(other);
    needs.delete(subject);
  }

  const sweep = (block: IrBlock): IrBlock =>
    block.filter((statement) => live.has(statement)).map((statement) => withBlocks(statement, sweep));
  return sweep(body);
}
