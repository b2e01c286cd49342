import type { IrBlock, Node, Program } from "../../ir/nodes.ts";
import { blocksOf } from "../../ir/walk.ts";

/** How each value is used. One that is absent is never used. */
export type Uses = ReadonlyMap<Node, "inline" | "named">;

/** A value may be written where it is used if that is once, and in its own block, so that it never moves into a loop. */
export function findUses(program: Program): Uses {
  const uses = new Map<Node, "inline" | "named">();
  const visit = (block: IrBlock) => {
    const own = new Set(block);
    for (const statement of block) {
      for (const operand of statement.operands) {
        uses.set(operand, own.has(operand) && !uses.has(operand) ? "inline" : "named");
      }
      for (const inner of blocksOf(statement)) visit(inner);
    }
  };
  visit(program.uniforms);
  visit(program.body);
  return uses;
}
