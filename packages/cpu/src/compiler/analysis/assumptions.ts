// Chooses what the interior of a grid is assumed to satisfy: that indices are in range, and that clamps leave them be.

import { forEachStatement, type IrStatement, type IrValue, isValue } from "@halyard/core/plugin";
import type { Divergence } from "./divergence.ts";
import { isAccess } from "./statements.ts";

/** What a step checks once and then takes for granted. */
export interface Assumptions {
  /** Conditions that guard an access which every point makes. */
  readonly guards: ReadonlySet<IrStatement>;
  /** Each `min` and `max` that the index of such an access comes from, unless loaded data decides it. */
  readonly clamps: ReadonlySet<IrStatement>;
  /** Those of both that the point's position decides, with what they are made from, in program order. */
  readonly positional: readonly IrValue[];
}

export function findAssumptions(block: readonly IrStatement[], { varying }: Divergence): Assumptions {
  const conditional = new Set<IrStatement>();
  const positional = new Set<IrValue>();
  const loaded = new Set<IrStatement>();
  const conditions = new Set<IrValue>();
  const sources = new Set<IrValue>();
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
  const addOperands = (values: Set<IrValue>, follows: (value: IrValue) => boolean) => {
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
