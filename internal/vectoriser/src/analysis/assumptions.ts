// Chooses what the interior of a grid is assumed to satisfy: that indices are in range, and that clamps leave them be.

import { type ExtendedStatement, type ExtendedValue, forEachStatement, isValue } from "@halyard/core/plugin";
import type { Divergence } from "./divergence.ts";
import { isAccess } from "./statements.ts";

/** What a step checks once and then takes for granted. */
export interface Assumptions {
  /** Conditions that guard an access which every point makes. */
  readonly guards: ReadonlySet<ExtendedStatement>;
  /** Each `min` and `max` that the index of such an access comes from, unless loaded data decides it. */
  readonly clamps: ReadonlySet<ExtendedStatement>;
  /** Those of both that the point's position decides, with what they are made from, in program order. */
  readonly positional: readonly ExtendedValue[];
}

export function findAssumptions(block: readonly ExtendedStatement[], { varying }: Divergence): Assumptions {
  const conditional = new Set<ExtendedStatement>();
  const positional = new Set<ExtendedValue>();
  const loaded = new Set<ExtendedStatement>();
  const conditions = new Set<ExtendedValue>();
  const sources = new Set<ExtendedValue>();
  forEachStatement(block, (statement, parent) => {
    if (parent && (parent.op === "when" || varying.has(parent) || conditional.has(parent))) conditional.add(statement);
    if (isAccess(statement) || statement.op === "get" || statement.operands.some((operand) => loaded.has(operand))) {
      loaded.add(statement);
    }
    if (isAccess(statement)) {
      if (conditional.has(statement)) return;
      sources.add(statement.operands[0]);
      conditions.add(statement.operands[1]);
    } else if (isValue(statement) && statement.op !== "get") {
      if (statement.operands.every((operand) => positional.has(operand))) positional.add(statement);
    }
  });

  // Iterating over a set also visits what is added meanwhile.
  const addOperands = (values: Set<ExtendedValue>, follows: (value: ExtendedValue) => boolean) => {
    for (const value of values) if (follows(value)) for (const operand of value.operands) values.add(operand);
  };
  addOperands(conditions, ({ op }) => op === "and");
  addOperands(sources, (value) => !isAccess(value));
  const guards = [...conditions].filter(({ op }) => op !== "and" && op !== "constant");
  const clamps = [...sources].filter(
    (value) => value.type === "int32" && (value.op === "min" || value.op === "max") && !loaded.has(value),
  );
  const needed = new Set([...guards, ...clamps].filter((value) => positional.has(value)));
  addOperands(needed, () => true);
  return {
    guards: new Set(guards),
    clamps: new Set(clamps),
    positional: [...positional].filter((value) => needed.has(value)),
  };
}
