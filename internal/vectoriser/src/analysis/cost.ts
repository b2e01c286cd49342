// A generous estimate of one grid point's time, from which the runtime tells tiny launches from long ones.

import type { ExtendedStatement, ExtendedValue } from "@halyard/core/plugin";

/** From a launch's scalars to nanoseconds. */
export type PointCost = (scalars: readonly (number | bigint)[]) => number;

const USUAL_NANOSECONDS = 0.15;
const NANOSECONDS: Partial<Record<ExtendedStatement["op"], number>> = {
  constant: 0,
  scalar: 0,
  gridIndex: 0,
  load: 0.5,
  store: 0.5,
  atomicAdd: 8,
  compareExchange: 8,
  div: 1.5,
  sqrt: 1,
  rem: 10,
  exp: 3,
  log: 3,
  tanh: 3,
  sin: 4,
  cos: 4,
  pow: 25,
};

/** The time of statements that each run once. */
export function straightCost(statements: readonly ExtendedStatement[]): number {
  return statements.reduce((total, { op }) => total + (NANOSECONDS[op] ?? USUAL_NANOSECONDS), 0);
}

function boundOf(value: ExtendedValue, unknown: number): PointCost {
  if (value.op === "scalar") return (scalars) => scalars[value.scalar.index] as number;
  const bound = value.op === "constant" ? Number(value.value) : unknown;
  return () => bound;
}

export function pointCost(block: readonly ExtendedStatement[]): PointCost {
  const straight = straightCost(block) + USUAL_NANOSECONDS;
  const nested = block.flatMap((statement): PointCost[] => {
    if (statement.op === "when") return [pointCost(statement.body), pointCost(statement.otherwise)];
    if (statement.op !== "loop") return [];
    const start = boundOf(statement.operands[0], -Infinity);
    const end = boundOf(statement.operands[1], Infinity);
    const body = pointCost(statement.body);
    return [(scalars) => Math.max(end(scalars) - start(scalars), 1) * body(scalars)];
  });
  return (scalars) => {
    let total = straight;
    for (const cost of nested) total += cost(scalars);
    return total;
  };
}
