// Which nodes of a function are live, and which can be written inside the one node that uses them.

import type { Node, Scope, VectorFunction } from "./graph.ts";

export interface Usage {
  /** The nodes that use it, once for each use. */
  readonly users: Node[];
  /** How deep it lies in its user's expression; 0 if it must be held in a local. */
  nesting: number;
}

/** By each live node's id. `nesting` stays below `maxNesting`. */
export function findUsages({ body, nodeCount }: VectorFunction, maxNesting: number): (Usage | undefined)[] {
  const usages = new Array<Usage | undefined>(nodeCount);
  // Users come after their operands, so one backward walk finds them all.
  function visit(scope: Scope): void {
    for (const node of scope.nodes.toReversed()) {
      if (node.kind !== "effect" && !usages[node.id]) continue;
      for (const inner of node.bodies ?? []) visit(inner);
      const nesting = (usages[node.id]?.nesting ?? 0) + 1;
      for (const operand of node.operands) {
        const usage = usages[operand.id] ?? { users: [], nesting: 0 };
        usages[operand.id] = usage;
        const isOnly = usage.users.push(node) === 1;
        usage.nesting =
          isOnly && operand.kind === "pure" && operand.scope === scope && nesting < maxNesting ? nesting : 0;
      }
    }
  }
  visit(body);
  return usages;
}
