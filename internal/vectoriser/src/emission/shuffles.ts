// A workgroup's `shuffle`, as shuffles of its vectors.

import type { ExtendedValue } from "@halyard/core/plugin";
import type { Code } from "../ir/code.ts";
import { fromVectors, type Lanes, vectorOf } from "../lanes/lanes.ts";
import { at, times } from "../lists.ts";

const SOURCE_OPERATIONS: Partial<Record<ExtendedValue["op"], (...operands: number[]) => number>> = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  and: (a, b) => a & b,
  xor: (a, b) => a ^ b,
  min: Math.min,
  max: Math.max,
};

/** Core makes a shuffle's source from `localIndex` and constants alone, so each lane's is known here. */
function sourceAt(source: ExtendedValue, localIndex: number): number {
  if (source.op === "localIndex") return localIndex;
  if (source.op === "constant") return Number(source.value);
  const operation = SOURCE_OPERATIONS[source.op];
  if (operation === undefined) throw new Error(`the source of a shuffle cannot use ${source.op}`);
  return operation(...source.operands.map((operand) => sourceAt(operand, localIndex)));
}

/** The shuffled value for the vector whose first `localIndex` is `first`. `groups` holds the whole workgroup's. */
export function shuffle(code: Code, groups: readonly Lanes[], source: ExtendedValue, first: number): Lanes {
  const { lanes } = code;
  const sources = times(lanes, (lane) => sourceAt(source, first + lane));
  const groupOf = (position: number) => Math.floor(position / lanes);
  const [home, ...others] = [...new Set(sources.map(groupOf))] as [number, ...number[]];
  const { type, vectors } = at(groups, home);
  const picks = sources.map((position) => position % lanes);
  let vector = picks.every((pick, lane) => pick === lane) ? at(vectors, 0) : code.shuffle(picks, at(vectors, 0));
  for (const group of others) {
    const merged = sources.map((position, lane) => (groupOf(position) === group ? lanes + (position % lanes) : lane));
    vector = code.shuffle(merged, vector, vectorOf(at(groups, group)));
  }
  return fromVectors(code, type, [vector], new Set(sources).size === 1);
}
