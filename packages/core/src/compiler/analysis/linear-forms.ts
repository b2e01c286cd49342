// Integers as sums of terms, which shows when two indices are a constant distance apart.

import type { Node } from "../../ir/nodes.ts";
import { constantOf } from "../../ir/walk.ts";

/** An int32 as `offset` plus each term times its factor. */
export interface LinearForm {
  readonly terms: ReadonlyMap<Node, number>;
  readonly offset: number;
  /** The same text for all forms with the same terms. */
  readonly base: string;
}

export type LinearForms = (value: Node) => LinearForm;

/** An index is a handful of sums. What lies deeper counts as one term. */
const MAX_PARTS = 48;

/** Equal terms must be one object, as they are after common subexpressions have been eliminated. */
export function linearForms(): LinearForms {
  const numbers = new Map<Node, number>();
  const numberOf = (term: Node) => numbers.get(term) ?? numbers.set(term, numbers.size).size - 1;
  return (value) => {
    const terms = new Map<Node, number>();
    let offset = 0;
    let parts = 0;
    const collect = (part: Node, factor: number): void => {
      const [left, right] = part.operands as readonly [Node, Node];
      const op = ++parts < MAX_PARTS ? part.op : undefined;
      const constant = constantOf(right) as number | undefined;
      if (part.op === "constant") offset = (offset + Math.imul(part.value as number, factor)) | 0;
      else if (op === "mul" && constant !== undefined) collect(left, Math.imul(factor, constant));
      else if (op === "shl" && constant !== undefined) collect(left, factor << constant);
      else if (op === "add" || op === "sub") {
        collect(left, factor);
        collect(right, op === "add" ? factor : -factor);
      } else terms.set(part, ((terms.get(part) ?? 0) + factor) | 0);
    };
    collect(value, 1);
    const base = Array.from(terms, ([term, factor]) => `${numberOf(term)}*${factor}`).sort();
    return { terms, offset, base: base.join() };
  };
}
