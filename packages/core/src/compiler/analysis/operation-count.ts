import type { IrBlock, Statement } from "../../ir/nodes.ts";
import { blocksOf, repeats } from "../../ir/walk.ts";
import type { Reader } from "../launchable.ts";

/** At most how many operations a block takes. `stepsOf` gives the most steps of a loop or range, where that is known. */
export function countOperations(block: IrBlock, stepsOf: (statement: Statement) => Reader | undefined): Reader {
  const nested = block.flatMap((statement) => {
    const steps = repeats(statement) ? (stepsOf(statement) ?? (() => Infinity)) : () => 1;
    return blocksOf(statement).map((inner) => [steps, countOperations(inner, stepsOf)] as const);
  });
  const own = block.length;
  return (launch) => {
    let total = own;
    for (const [steps, each] of nested) total += Math.max(steps(launch), 1) * each(launch);
    return total;
  };
}
