// A slice is the part of a program that some values are computed from.

import type { IrBlock, Node, Statement } from "../../ir/nodes.ts";
import { flatten, isMovable, parametersOf, resultsOf } from "../../ir/walk.ts";

export interface Slice {
  /** The statements of the block that the values need, in program order. Each can be computed again anywhere. */
  readonly statements: readonly Node[];
  /** What else of the block they need: indices of loops and ranges, results of ranges, variables, loads of outputs. */
  readonly inputs: ReadonlySet<Node>;
}

/** Gives slices of a block. What is defined outside the block is part of none. */
export function slicer(block: IrBlock): (roots: readonly Node[]) => Slice {
  const positions = new Map<Statement, number>();
  const bound = new Set<Node>();
  for (const statement of flatten(block)) {
    positions.set(statement, positions.size);
    for (const value of [...parametersOf(statement), ...resultsOf(statement)]) bound.add(value);
  }
  return (roots) => {
    const statements: Node[] = [];
    const inputs = new Set<Node>();
    // A set's iterator also reaches what is added on the way.
    const needed = new Set(roots);
    for (const value of needed) {
      if (positions.has(value) && isMovable(value)) {
        statements.push(value);
        for (const operand of value.operands) needed.add(operand);
      } else if (positions.has(value) || bound.has(value)) inputs.add(value);
    }
    statements.sort((a, b) => (positions.get(a) as number) - (positions.get(b) as number));
    return { statements, inputs };
  };
}

/** The grid axes that a slice depends on. */
export function axesOf({ statements }: Slice): Set<number> {
  return new Set(statements.flatMap((statement) => (statement.op === "gridIndex" ? [statement.axis] : [])));
}
