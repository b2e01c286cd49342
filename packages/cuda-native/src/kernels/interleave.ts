// A GPU reaches its memory bandwidth only with some 32 bytes of loads in flight for each thread. A small kernel gets
// there by running several points in one thread, in lockstep, so that all their loads start before any is needed.
// The compiler cannot do this itself: it does not know that one point's stores leave the other points' loads alone.

import { dtypeInfo } from "@halyard/core";
import type { IrStatement, IrValue, IrVariable, KernelProgram, ScalarSlot } from "@halyard/core/plugin";

const BYTES_IN_FLIGHT = 32;
const MAX_LANES = 8;
/** Past this, registers and compile time cost more than the lanes gain. */
const MAX_STATEMENTS = 384;

/** Slots that the entry point declares as locals. */
export interface Lanes {
  /** Whether this thread has a point for every lane. Otherwise it runs the plain body, for its first point alone. */
  readonly together: ScalarSlot;
  /** For each lane after the first, its point's position along each axis. */
  readonly indices: readonly (readonly ScalarSlot[])[];
}

/** How many points each thread should run: a power of two, and 1 for a kernel with branches or loops. */
export function chooseLaneCount({ body }: KernelProgram): number {
  if (body.some(({ op }) => op === "when" || op === "loop")) return 1;
  const loadedBytes = body.reduce((sum, step) => sum + (step.op === "load" ? dtypeInfo(step.array.dtype).bytes : 0), 0);
  let count = 1;
  while (count < MAX_LANES && count * loadedBytes < BYTES_IN_FLIGHT && 2 * count * body.length <= MAX_STATEMENTS) {
    count *= 2;
  }
  return count;
}

const read = (scalar: ScalarSlot): IrValue => ({ op: "scalar", type: scalar.type, operands: [], scalar });

/**
 * Repeats each statement of a body without branches or loops, once for each lane. No lane gets a guard for the end of
 * the grid, since the compiler would sink that lane's loads behind it.
 */
export function interleave(program: KernelProgram, count: number): { program: KernelProgram; lanes: Lanes } {
  let index = program.scalars.length;
  const local = (name: string, type: "bool" | "int32"): ScalarSlot => ({ kind: "scalar", index: index++, name, type });
  const together = local("together", "bool");
  const indices = Array.from({ length: count - 1 }, (_, lane) =>
    Array.from({ length: program.gridRank }, (_, axis) => local(`i${axis} lane${lane + 1}`, "int32")),
  );
  const copiers = [undefined, ...indices].map(copierFor);
  const lockstep = program.body.flatMap((statement) => copiers.map((copy) => copy(statement)));
  const condition = read(together);
  const choice: IrStatement = { op: "when", operands: [condition], body: lockstep, otherwise: program.body };
  return { program: { ...program, body: [condition, choice] }, lanes: { together, indices } };
}

/** Copies one lane's statements, in order, so that they use each other. */
function copierFor(indices: readonly ScalarSlot[] | undefined): (statement: IrStatement) => IrStatement {
  const copies = new Map<IrStatement | IrVariable, IrStatement | IrVariable>();
  return (statement) => {
    if (statement.op === "declare") copies.set(statement.variable, { ...statement.variable });
    const index = statement.op === "gridIndex" ? indices?.[statement.axis] : undefined;
    const operands = statement.operands.map((operand: IrValue) => copies.get(operand) ?? operand);
    const variable = "variable" in statement ? { variable: copies.get(statement.variable) } : {};
    const copy = index ? read(index) : ({ ...statement, ...variable, operands } as unknown as IrStatement);
    copies.set(statement, copy);
    return copy;
  };
}
