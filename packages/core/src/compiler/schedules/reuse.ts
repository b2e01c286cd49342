// A softmax computes each weight twice: in its sum, and again as it stores. Where a later range of a point repeats a
// costly value of an earlier one, step for step, the earlier keeps it in memory of the thread's own, for the later.

import { roundUp } from "@halyard/bytes";
import type { VectorTarget } from "../../contract/kernel.ts";
import { Copier } from "../../ir/copier.ts";
import { Emitter } from "../../ir/emitter.ts";
import type { Node, Op, Range, Statement } from "../../ir/nodes.ts";
import { bitsOf } from "../../ir/types.ts";
import { indexOf, isMovable, memoryOf, stepOf } from "../../ir/walk.ts";
import type { Reader } from "../launchable.ts";
import { expansionLength } from "../legalize/functions.ts";
import { valueKey } from "../passes/common-subexpressions.ts";
import type { Draft, Planner, Store } from "./planner.ts";

const COSTLY: readonly Op[] = ["exp", "log", "tanh", "sin", "cos", "pow"];
/** Threads' shares start on a cache line of their own. */
const LINE_ELEMENTS = 16;

const isCostly = ({ op }: Node): boolean => COSTLY.includes(op) || expansionLength(op) > 2;

/** A costly value of one range's steps, and its repetitions in later ranges. */
interface Repeated {
  readonly first: Node;
  readonly later: Node[];
  readonly length: Reader;
}

/** Numbers values so that two get the same number if they are the same function of their step's index. */
function findRepeated(ranges: readonly Range[], planner: Planner): Repeated[] {
  const numbers = new Map<unknown, number>();
  const numberOf = (item: unknown) => numbers.get(item) ?? (numbers.set(item, numbers.size).get(item) as number);
  const found = new Map<number, Repeated>();
  for (const range of ranges) {
    const length = planner.lengthOf(range);
    if (length === undefined) continue;
    numbers.set(indexOf(range), numberOf(`steps ${range.operands.slice(0, 2).map(numberOf)}`));
    for (const value of stepOf(range).body.filter(isMovable)) {
      const number = numberOf(valueKey(value, memoryOf(value)?.index ?? "", numberOf));
      numbers.set(value, number);
      if (!isCostly(value)) continue;
      if (found.get(number)?.later.push(value) === undefined) found.set(number, { first: value, later: [], length });
    }
  }
  return [...found.values()].filter(({ later }) => later.length > 0);
}

/** For a CPU's team that shares these ranges. Gives the new draft and its ranges. */
export function reuseTerms(draft: Draft, ranges: readonly Range[], planner: Planner): [Draft, readonly Range[]] {
  if (!ranges.every((range) => draft.body.includes(range))) return [draft, ranges];
  const { cacheBytes, threads } = planner.target.vectors as VectorTarget;
  const repeated = findRepeated(ranges, planner).filter(({ first, length }) =>
    planner.ask((launch) => (length(launch) * bitsOf(first.type)) / 8 <= cacheBytes / 4),
  );
  if (repeated.length === 0) return [draft, ranges];

  const out = new Emitter();
  const places = new Map<Statement, { readonly store: Store; readonly start: Node; readonly isFirst: boolean }>();
  for (const { first, later, length } of repeated) {
    const pitch: Reader = (launch) => roundUp(length(launch), LINE_ELEMENTS);
    const store = planner.temporary("terms", first.type, (launch) => threads * pitch(launch));
    const start = out.mul(out.position("threadIndex"), planner.scalar(out, "terms_pitch", pitch));
    for (const value of [first, ...later]) places.set(value, { store, start, isFirst: value === first });
  }

  let range: Range;
  const copies: Range[] = [];
  const copier = new Copier(out, (statement, inner) => {
    const place = places.get(statement);
    if (place === undefined) return false;
    const index = out.add(place.start, out.sub(inner.of(indexOf(range)), inner.of(range.operands[0])));
    if (place.isFirst) {
      inner.copy(statement);
      place.store.store(out, index, inner.of(statement as Node));
    } else inner.bind([statement as Node], [place.store.load(out, index)]);
    return true;
  });
  for (const statement of draft.body) {
    range = statement as Range;
    copier.copyAll([statement]);
    if (ranges.includes(range)) copies.push(out.block.at(-1) as Range);
  }
  return [{ ...draft, body: out.block }, copies];
}
