import type { IrStatement, IrValue } from "../../ir/program.ts";
import { withBlocks } from "../../ir/rewrite.ts";
import { type IrBlock, isValue, keepsUniform } from "../../ir/walk.ts";

/** Whether a value is the same wherever its operands are. A load carries its guard, so it is safe anywhere. */
function isMovable(value: IrValue): boolean {
  if ("array" in value) return !value.array.writable;
  return value.op !== "get";
}

/** Moves uniform values to the outermost block, and other values out of each loop that does not change them. */
export function hoist(body: IrBlock): IrBlock {
  const open: { statements: IrStatement[]; isLoop: boolean }[] = [];
  const depths = new Map<IrValue, number>();
  const uniforms = new Set<IrValue>();

  function depthFor(value: IrValue): number {
    const operands: readonly IrValue[] = value.operands;
    if (keepsUniform(value) && operands.every((operand) => uniforms.has(operand))) {
      uniforms.add(value);
      return 0;
    }
    if (!isMovable(value)) return open.length - 1;
    let depth = Math.max(0, ...operands.map((operand) => depths.get(operand) as number));
    // It stays inside branches as far as it can, since they may not be taken.
    while (open[depth + 1]?.isLoop === false) depth++;
    return depth;
  }

  function visit(block: IrBlock, isLoop: boolean): IrBlock {
    const statements: IrStatement[] = [];
    open.push({ statements, isLoop });
    for (const statement of block) {
      if (isValue(statement)) {
        const depth = depthFor(statement);
        depths.set(statement, depth);
        open[depth]?.statements.push(statement);
      } else {
        if (statement.op === "loop") depths.set(statement.index, open.length);
        statements.push(withBlocks(statement, (inner) => visit(inner, statement.op === "loop")));
      }
    }
    open.pop();
    return statements;
  }

  return visit(body, false);
}
