import { DTYPE_TRAITS } from "../../base/dtype.ts";
import type { Node } from "../../ir/nodes.ts";
import type { ArraySlot } from "../../ir/program.ts";
import { constantOf } from "../../ir/walk.ts";
import type { BoundArgument } from "../launchable.ts";
import type { Planner } from "../schedules/planner.ts";
import type { LinearForm } from "./linear-forms.ts";

/** Indices are shallow, and the search goes two ways at each product. */
const SEARCH_DEPTH = 8;

/** What something must be a multiple of, for its product with `factor` to be one of the power of two `count`. */
function leftToDivide(count: number, factor: number): number {
  return factor === 0 ? 1 : Math.max(count / Math.abs(factor & -factor), 1);
}

/** Gives the test of whether, at every point, an element's address is a multiple of `count` elements, a power of two. */
export function alignmentTest(planner: Planner): (array: ArraySlot, index: LinearForm, count: number) => boolean {
  // A question is asked again at every launch, so none is asked twice here.
  const answers = new Map<object, Map<string, boolean>>();
  function once(subject: object, key: string, find: () => boolean): boolean {
    const known = answers.get(subject) ?? new Map<string, boolean>();
    answers.set(subject, known);
    if (!known.has(key)) known.set(key, find());
    return known.get(key) as boolean;
  }

  function isMultiple(value: Node, count: number, depth: number): boolean {
    if (count === 1) return true;
    if (value.op === "constant") return (value.value as number) % count === 0;
    const read = planner.readerOf(value);
    if (read) return once(value, `${count}`, () => planner.ask((launch) => read(launch) % count === 0));
    if (depth === 0) return false;
    const holds = (operand: Node) => isMultiple(operand, count, depth - 1);
    const [left, right] = value.operands as readonly [Node, Node];
    const constant = constantOf(right) as number | undefined;
    if (value.op === "add" || value.op === "sub") return holds(left) && holds(right);
    if (value.op === "mul" && constant === undefined) return holds(right) || holds(left);
    if ((value.op !== "mul" && value.op !== "shl") || constant === undefined) return false;
    return isMultiple(left, leftToDivide(count, value.op === "mul" ? constant : 1 << constant), depth - 1);
  }

  return (array, { terms, offset }, count) => {
    if (![...terms].every(([term, factor]) => isMultiple(term, leftToDivide(count, factor), SEARCH_DEPTH)))
      return false;
    const source = planner.sources[array.index];
    // Temporary arrays and tables start where an allocation does.
    if (typeof source !== "number") return offset % count === 0;
    const { bytes } = DTYPE_TRAITS[array.dtype];
    const { addressOf } = planner.target;
    return once(array, `${offset & (count - 1)} ${count}`, () =>
      planner.ask(({ args }) => (addressOf(args[source] as BoundArgument) / bytes + offset) % count === 0),
    );
  };
}
