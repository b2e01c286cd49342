import type { IrBlock, Node, Statement } from "../../ir/nodes.ts";
import { withBlocks } from "../../ir/rewrite.ts";
import { isMovable, isValue, keepsUniform, parametersOf, repeats, resultsOf } from "../../ir/walk.ts";

/** Moves uniform values to the outermost block, and other values out of each loop or range that does not change them. */
export function hoistInvariants(body: IrBlock): IrBlock {
  const open: { statements: Statement[]; isLoop: boolean }[] = [];
  /** How many blocks are around each value that is not uniform. */
  const depths = new Map<Node, number>();

  function depthFor(value: Node): number | undefined {
    if (!isMovable(value)) return open.length - 1;
    let depth = -1;
    for (const operand of value.operands) depth = Math.max(depth, depths.get(operand) ?? -1);
    if (depth < 0 && keepsUniform(value)) return undefined;
    depth = Math.max(depth, 0);
    // It stays inside branches as far as it can, since they may not be taken.
    while (open[depth + 1]?.isLoop === false) depth++;
    return depth;
  }

  function visit(block: IrBlock, isLoop: boolean): IrBlock {
    const statements: Statement[] = [];
    open.push({ statements, isLoop });
    for (const statement of block) {
      if (isValue(statement)) {
        const depth = depthFor(statement);
        if (depth !== undefined) depths.set(statement, depth);
        open[depth ?? 0]?.statements.push(statement);
      } else {
        for (const parameter of parametersOf(statement)) depths.set(parameter, open.length);
        for (const result of resultsOf(statement)) depths.set(result, open.length - 1);
        statements.push(withBlocks(statement, (inner) => visit(inner, repeats(statement))));
      }
    }
    open.pop();
    return statements;
  }

  return visit(body, false);
}
