import type { IrStatement, IrValue, KernelProgram } from "../../ir/program.ts";

/** How each value is used. One that is absent is never used. */
export type Uses = ReadonlyMap<IrValue, "inline" | "named">;

/** A value may be written where it is used if that is once, and in its own block, so that it never moves into a loop. */
export function findUses(program: KernelProgram): Uses {
  const uses = new Map<IrValue, "inline" | "named">();
  const visit = (block: readonly IrStatement[]) => {
    const own = new Set(block);
    for (const statement of block) {
      for (const operand of statement.operands) {
        uses.set(operand, own.has(operand) && !uses.has(operand) ? "inline" : "named");
      }
      if (statement.op === "when" || statement.op === "loop") visit(statement.body);
      if (statement.op === "when") visit(statement.otherwise);
    }
  };
  visit(program.uniforms);
  visit(program.body);
  return uses;
}
