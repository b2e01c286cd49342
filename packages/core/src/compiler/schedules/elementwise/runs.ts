// Has each thread of a GPU take a run of neighbouring points, statement by statement. All of the run's loads then start
// before any is needed, and the accesses to neighbouring elements can be joined into wide ones.

import { DTYPE_TRAITS } from "../../../base/dtype.ts";
import { Copier } from "../../../ir/copier.ts";
import { Emitter } from "../../../ir/emitter.ts";
import type { IrBlock } from "../../../ir/nodes.ts";
import { blocksOf, keepsUniform } from "../../../ir/walk.ts";
import { movementOf, stridesAlong } from "../../analysis/strides.ts";
import type { Reader } from "../../launchable.ts";
import { times } from "../counting.ts";
import type { Draft, Planner } from "../planner.ts";

/** Past this many statements in a run, registers and compile time cost more than it gains. */
const MAX_STATEMENTS = 512;
/** Where there are runs at all, this many points share a thread's set-up. */
const MIN_LENGTH = 4;

/** How many points fill the target's widest access with the narrowest element that they use densely. */
export function runLengthFor(body: IrBlock, axis: number, accessWords: number): number {
  if (accessWords === 0 || body.some((statement) => blocksOf(statement).length > 0)) return 1;
  const strideOf = stridesAlong(body, axis);
  // A target that takes one word at a time gains only in its stores, which would otherwise be atomic.
  const widths = body.flatMap((each) =>
    (each.op === "store" || (each.op === "load" && accessWords > 1)) && movementOf(each, strideOf) === 1
      ? [DTYPE_TRAITS[each.array.dtype].bytes]
      : [],
  );
  const repeated = body.filter((each) => !keepsUniform(each) || strideOf(each) !== 0).length;
  let length = (4 * accessWords) / Math.min(...widths, 4 * accessWords);
  if (length > 1) length = Math.max(length, MIN_LENGTH);
  while (length > 1 && length * repeated > MAX_STATEMENTS) length /= 2;
  return length;
}

export function takeRuns({ body, grid }: Draft, length: number, planner: Planner): Draft {
  const out = new Emitter();
  const axis = grid.length - 1;
  const lastSize = grid[axis] as Reader;
  const first = out.mul(out.gridIndex(axis), length);
  const wholeRun = (): void => {
    const copiers = times(length, (at) => new Copier(out).bindAxes([axis], [out.add(first, at)]));
    for (const statement of body) for (const copier of copiers) copier.copyAll([statement]);
  };
  // With no run cut short, no narrow store is left, and so the array need not be atomic.
  if (planner.ask((launch) => lastSize(launch) % length === 0)) wholeRun();
  else {
    const size = planner.scalar(out, "columns", lastSize);
    out.when(out.compare("ge", out.sub(size, first), length), wholeRun, () =>
      out.loop(first, size, (index) => new Copier(out).bindAxes([axis], [index]).copyAll(body)),
    );
  }
  return { body: out.block, grid: grid.with(axis, (launch) => Math.ceil(lastSize(launch) / length)) };
}
