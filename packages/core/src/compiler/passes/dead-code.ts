import type { IrStatement } from "../../ir/program.ts";
import { withBlocks } from "../../ir/rewrite.ts";
import { forEachStatement, type IrBlock, writesMemory } from "../../ir/walk.ts";

/** Removes every statement that no write to memory depends on. */
export function prune(body: IrBlock): IrBlock {
  const live = new Set<IrStatement>();
  const parents = new Map<IrStatement, IrStatement | undefined>();
  // For a variable what assigns it, and for a loop what leaves it.
  const controllers = new Map<object, IrStatement[]>();
  const addController = (subject: object, statement: IrStatement) => {
    if (!controllers.get(subject)?.push(statement)) controllers.set(subject, [statement]);
  };

  forEachStatement(body, (statement, parent) => {
    parents.set(statement, parent);
    if (writesMemory(statement)) live.add(statement);
    if (statement.op === "declare" || statement.op === "set") addController(statement.variable, statement);
    if (statement.op === "breakIf") {
      let loop = parent;
      while (loop?.op === "when") loop = parents.get(loop);
      addController(loop as IrStatement, statement);
    }
  });

  // A set's iterator also reaches what is added on the way.
  for (const statement of live) {
    const parent = parents.get(statement);
    if (parent) live.add(parent);
    for (const operand of statement.operands) live.add(operand);
    const subject = statement.op === "get" ? statement.variable : statement;
    for (const controller of controllers.get(subject) ?? []) live.add(controller);
    controllers.delete(subject);
  }

  const sweep = (block: IrBlock): IrBlock =>
    block.filter((statement) => live.has(statement)).map((statement) => withBlocks(statement, sweep));
  return sweep(body);
}
