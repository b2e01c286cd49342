// The orders in which a row's interior takes its steps. Each gives the column before which it has taken them all.

import type { Code } from "../ir/code.ts";
import type { Node, Scope } from "../ir/graph.ts";
import { product, sum } from "../ir/scalars.ts";

/** Columns that hold at least one step. */
export interface Stretch {
  readonly firstColumn: Node;
  readonly endColumn: Node;
  readonly stepColumns: number;
}

/** With more, the stripes of a few arrays evict each other from the cache. */
const STRIPES = 3;
/** A shorter row is likely to be in a cache, where stripes gain nothing. */
export const MIN_STRIPED_COLUMNS = 2 ** 21;
/** With fewer steps than this, a stripe ends before the processor has begun to fetch ahead in it. */
const MIN_STRIPE_STEPS = 256;

/** From left to right, until the columns end or a step branches to `exit`. */
export function walkStraight(
  code: Code,
  { firstColumn, endColumn, stepColumns }: Stretch,
  step: (column: Node, exit: Scope) => void,
): Node {
  const next = code.variable(firstColumn);
  code.loop((exit) => {
    const column = code.get(next);
    code.exitIf(exit, code.op("i32.gt_s", column, sum(code, endColumn, -stepColumns)));
    step(column, exit);
    code.set(next, sum(code, column, stepColumns));
  });
  return code.get(next);
}

/**
 * In a long row, cuts the columns into stripes and takes a step of each in turn. A processor fetches only so far
 * ahead in each run of addresses, so several runs keep more of the memory's bandwidth busy. No step may give up.
 *
 * The walk hops by a stripe's length, modulo one step less than all the stripes. That comes to every step once, and then
 * back to the first. So does hopping by one step, which is what it does otherwise.
 */
export function walkInStripes(
  code: Code,
  { firstColumn, endColumn, stepColumns }: Stretch,
  rowColumns: Node,
  step: (column: Node) => void,
): Node {
  const steps = code.op("i32.div_u", code.op("i32.sub", endColumn, firstColumn), stepColumns);
  const isLong = code.op("i32.ge_u", rowColumns, MIN_STRIPED_COLUMNS);
  const isStriped = code.op("i32.and", isLong, code.op("i32.ge_u", steps, STRIPES * MIN_STRIPE_STEPS));
  // An odd number of steps apart, stripes do not compete for the same sets of the cache.
  const stripeSteps = code.op("i32.or", sum(code, code.op("i32.div_u", steps, STRIPES), -1), 1);
  const hop = product(code, code.op("select", stripeSteps, 1, isStriped), stepColumns);
  const cycleSteps = code.op("select", sum(code, product(code, stripeSteps, STRIPES), -1), steps, isStriped);
  const cycle = product(code, cycleSteps, stepColumns);
  const limit = sum(code, firstColumn, cycle);

  const next = code.variable(firstColumn);
  code.loop((exit) => {
    const column = code.get(next);
    step(column);
    const ahead = sum(code, column, hop);
    code.set(next, ahead);
    code.when(code.op("i32.ge_u", ahead, limit), () => {
      code.exitIf(exit, code.op("i32.eq", ahead, limit));
      code.set(next, code.op("i32.sub", ahead, cycle));
    });
  });
  return limit;
}
