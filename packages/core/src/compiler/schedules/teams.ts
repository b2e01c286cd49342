// A team is the invocations that share the steps of one range: a lone one, the lanes of a CPU's vectors, or a GPU's
// workgroup. They differ only in how they bring their values together.

import type { Emitter } from "../../ir/emitter.ts";
import type { Node } from "../../ir/nodes.ts";
import { bitsOf } from "../../ir/types.ts";

export type Combine = (a: readonly Node[], b: readonly Node[]) => readonly Node[];

/** Every member executes each method together with the others, and gets the same total. */
export interface Team {
  readonly size: number;
  /** Whether its members execute each statement together. */
  readonly isLockstep: boolean;
  reduce(out: Emitter, values: readonly Node[], combine: Combine): readonly Node[];
  /** The sum of the values up to and including this member's, and the sum of all. */
  prefixSums(out: Emitter, value: Node): [own: Node, total: Node];
  /** The first member's value. */
  broadcast(out: Emitter, value: Node): Node;
}

export const ALONE: Team = {
  size: 1,
  isLockstep: false,
  reduce: (_, values) => values,
  prefixSums: (_, value) => [value, value],
  broadcast: (_, value) => value,
};

export function barrier(out: Emitter): void {
  if (out.block.at(-1)?.op !== "barrier") out.emit({ op: "barrier", operands: [] });
}

/** Backends shuffle 32-bit numbers alone. */
export function shuffle(out: Emitter, value: Node, source: Node): Node {
  const { type } = value;
  if (type === "bool") return out.cast(type, shuffle(out, out.cast("int32", value), source));
  if (bitsOf(type) === 32) return out.emit({ op: "shuffle", type, operands: [value, source] });
  const bits = out.bitcast("uint64", value);
  const half = (shift: number) =>
    out.shl(out.cast("uint64", shuffle(out, out.cast("uint32", out.shr(bits, shift)), source)), shift);
  return out.bitcast(type, out.or(half(0), half(32)));
}

/** One round of a butterfly, in which each lane meets the one whose position differs in the bit `distance`. */
export function exchange(out: Emitter, values: readonly Node[], lane: Node, distance: Node, combine: Combine) {
  const partner = out.binary("xor", lane, distance);
  return combine(
    values,
    values.map((value) => shuffle(out, value, partner)),
  );
}

/** One round of a prefix sum, in which each lane adds the value of the one `distance` before it. */
export function addEarlier(out: Emitter, value: Node, lane: Node, distance: Node): Node {
  const earlier = shuffle(out, value, out.max(out.sub(lane, distance), 0));
  return out.add(value, out.select(out.compare("ge", lane, distance), earlier, 0));
}

export function vectorTeam(size: number): Team {
  const broadcast = (out: Emitter, value: Node, source = 0) => shuffle(out, value, out.int(source));
  return {
    size,
    isLockstep: true,
    broadcast,
    reduce(out, values, combine) {
      let totals = values;
      for (let distance = size / 2; distance >= 1; distance /= 2) {
        totals = exchange(out, totals, out.position("localIndex"), out.int(distance), combine);
      }
      return totals.map((total) => broadcast(out, total));
    },
    prefixSums(out, value) {
      let own = value;
      for (let distance = 1; distance < size; distance *= 2) {
        own = addEarlier(out, own, out.position("localIndex"), out.int(distance));
      }
      return [own, broadcast(out, own, size - 1)];
    },
  };
}

/** Several variables that are read and set together. */
export function variables(out: Emitter, initial: readonly Node[]) {
  const cells = initial.map((value) => out.variable(value));
  return {
    get: (): Node[] => cells.map((cell) => cell.get()),
    set(values: readonly Node[]): void {
      for (const [position, cell] of cells.entries()) cell.set(values[position] as Node);
    },
  };
}
