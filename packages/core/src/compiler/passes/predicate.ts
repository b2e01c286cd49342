import type { Emitter } from "../../ir/emitter.ts";
import type { IrBlock, Node } from "../../ir/nodes.ts";
import { OPERATIONS } from "../../ir/operations.ts";
import { rewrite, withOperands } from "../../ir/rewrite.ts";
import { guardPositionOf, isValue } from "../../ir/walk.ts";

/** Both sides are then computed at every point, which is cheaper than a branch up to about this many statements. */
const MAX_STATEMENTS = 32;

/** Each statement takes effect only where `condition` holds. Arithmetic cannot fail, so it is done everywhere. */
function emitUnder(out: Emitter, condition: Node, block: IrBlock): void {
  const replacements = new Map<Node, Node>();
  for (const statement of block) {
    const operands = statement.operands.map((operand) => replacements.get(operand) ?? operand);
    const guard = guardPositionOf(statement);
    if (guard !== undefined) operands[guard] = out.and(operands[guard] as Node, condition);
    if (statement.op === "set") {
      const { variable } = statement;
      operands[0] = out.select(
        condition,
        operands[0] as Node,
        out.emit({ op: "get", type: variable.type, operands: [], variable }),
      );
    }
    const copy = out.emit(withOperands(statement, operands));
    if (isValue(statement)) replacements.set(statement, copy as Node);
  }
}

/** Turns each small branch into guards on its accesses and selects on its assignments. */
export function predicate(body: IrBlock): IrBlock {
  return rewrite(body, (statement, out) => {
    if (statement.op !== "when") return out.emit(statement);
    const inside = [...statement.body, ...statement.otherwise];
    if (inside.length > MAX_STATEMENTS || inside.some(({ op }) => OPERATIONS[op].effect === "steers"))
      return out.emit(statement);
    const [condition] = statement.operands;
    emitUnder(out, condition, statement.body);
    emitUnder(out, out.unary("not", condition), statement.otherwise);
    return undefined;
  });
}
